#include "core/review/context.h"

#include "core/sys/cancellation.h"

namespace paddock::review {
namespace {

constexpr std::size_t mostRemembered = 200'000;
constexpr std::size_t mostExportsKept = 20;

/// What was read of the paths that a new ledger leaves alone still holds.
Shown stillShown(Shown shown, const Ledger& before, const Ledger& after)
{
    const auto baselineAt = [](const Ledger& ledger, const std::string& path) {
        const auto found = ledger.baselines.find(path);
        return found == ledger.baselines.end() ? std::nullopt : std::optional(found->second.state);
    };
    std::erase_if(shown.versions, [&](const auto& entry) {
        return baselineAt(before, entry.first) != baselineAt(after, entry.first);
    });
    if (!sameSteps(before.discarded, after.discarded))
        for (const auto* ledger : {&before, &after})
            for (const auto& step : ledger->discarded)
                shown.versions.erase(step.path);
    shown.whole = false;
    return shown;
}

} // namespace

Context::Context(workspace::Workspace ofWorkspace, std::shared_ptr<workspace::LockedFiles> lockedFiles)
    : workspace(std::move(ofWorkspace)), locked(std::move(lockedFiles)), blobs(file("blobs"))
{}

std::string Context::file(std::string_view name) const
{
    return sys::joinPath(workspace.folder + "/review", name);
}

journal::Transaction Context::transaction() const
{
    return {file("journal.json"), locked.get(), [path = file("ledger.json")]() -> Result<std::string> {
                return TRY(Ledger::load(path)).lastTransaction;
            }};
}

Result<> Context::prepare()
{
    conflicts.clear();
    if (hashes.size() + ignored.size() + compared.size() > mostRemembered) {
        hashes.clear();
        ignored.clear();
        compared.clear();
    }
    if (m_stale) {
        // With the project out of reach the work can still be read. The next write tries again, and says why.
        ignore(transaction().recover());
        adopt(TRY(Ledger::load(file("ledger.json"))));
        tidy();
    }
    return {};
}

void Context::adopt(Ledger next)
{
    ledger = std::move(next);
    ++generation;
    ignored.clear();
    m_stale = false;
}

Result<> Context::commit(Ledger next)
{
    return commit(std::move(next), {}, {});
}

Result<> Context::commit(Ledger next, const std::string& folder, journal::Steps steps)
{
    if (next.exports.size() > mostExportsKept)
        next.exports.erase(next.exports.begin());
    TRY(sys::checkCancelled());
    const bool wasStale = std::exchange(m_stale, true);
    TRY(sys::makeFolders(file("")));
    TRY(blobs.sync());
    auto done = transaction().run(folder, std::move(steps), blobs, [&](const std::string& id) {
        next.lastTransaction = id;
        return next.save(file("ledger.json"));
    });
    if (!done && done.error().code() == Error::Code::Cancelled) {
        m_stale = wasStale;
        tidy();
    }
    TRY(std::move(done));
    const auto shown = file("shown.json");
    ignore(saveShown(shown, stillShown(loadShown(shown), ledger, next)));
    adopt(std::move(next));
    tidy();
    return {};
}

void Context::tidy()
{
    if (!m_stale)
        ignore(blobs.keepOnly(ledger.blobsInUse()));
}

} // namespace paddock::review
