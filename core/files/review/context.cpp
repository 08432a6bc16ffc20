#include "core/files/review/context.h"

#include "core/base/sys/cancellation.h"
#include "core/files/git/users_settings.h"
#include "core/files/review/branch_moves.h"

namespace paddock::review {
namespace {

constexpr std::size_t mostRemembered = 200'000;
constexpr std::size_t mostExportsKept = 20;

BranchMoves branchMovesOf(const Context& context)
{
    return {context.workspace.project, context.file("")};
}

} // namespace

Context::Context(workspace::Workspace ofWorkspace, std::shared_ptr<workspace::LockedFiles> lockedFiles)
    : workspace(std::move(ofWorkspace)), locked(std::move(lockedFiles)), blobs(file("blobs"))
{}

std::string Context::file(std::string_view name) const
{
    return sys::joinPath(workspace.folder + "/review", name);
}

journal::LastCommitted Context::lastCommitted() const
{
    return [path = file("ledger.json")]() -> Result<std::string> {
        return TRY(Ledger::load(path)).lastTransaction;
    };
}

journal::Commit Context::saving(Ledger& next) const
{
    return [&next, path = file("ledger.json")](const std::string& id) {
        next.lastTransaction = id;
        return next.save(path);
    };
}

journal::Transaction Context::transaction() const
{
    return {file("journal.json"), locked.get(), lastCommitted()};
}

journal::Delivery Context::delivery(int mounted) const
{
    auto layers = workspace.lower;
    layers.insert(layers.begin(), workspace.upper);
    return {file("delivery.json"), {std::move(layers), locked.get(), mounted}, blobs, lastCommitted()};
}

Result<bool> Context::recoverSandbox(int mounted)
{
    auto interrupted = delivery(mounted);
    return interrupted.isPending() && !TRY(interrupted.recover());
}

Result<bool> Context::recover(int mounted)
{
    // The sandbox first, since the project may be out of reach.
    const bool inSandbox = TRY(recoverSandbox(mounted));
    const bool inProject = transaction().isPending() && !TRY(transaction().recover());
    auto moves = branchMovesOf(*this);
    const bool inBranches = moves.isPending() && !TRY(moves.recover());
    return inSandbox || inProject || inBranches;
}

Result<> Context::prepare()
{
    conflicts.clear();
    if (hashes.size() + ignored.size() + compared.size() + merged.size() > mostRemembered) {
        hashes.clear();
        ignored.clear();
        compared.clear();
        merged.clear();
    }
    if (m_stale) {
        // With the project out of reach the work can still be read. The next write tries again, and says why.
        ignore(transaction().recover());
        const bool settled = branchMovesOf(*this).recover().has_value();
        adopt(TRY(Ledger::load(file("ledger.json"))));
        m_stale = !settled;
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
    return commitBy(std::move(next), [&](Ledger& saved) {
        return transaction().run(folder, std::move(steps), blobs, saving(saved));
    });
}

Result<> Context::commitInSandbox(Ledger next, int mounted, journal::Steps steps)
{
    return commitBy(std::move(next), [&](Ledger& saved) -> Result<> {
        if (delivery().isPending())
            return fail(Error::Code::State,
                        "an earlier change of the sandbox is still to be taken back; try again");
        return delivery(mounted).run(std::move(steps), saving(saved));
    });
}

Result<> Context::commitWithBranches(Ledger next, const std::vector<BranchMove>& moves,
                                     const sys::Environment& environment)
{
    if (moves.empty())
        return commit(std::move(next));
    next.gitEnvironment = git::settingsVariables(environment, workspace.project);
    return commitBy(std::move(next),
                    [&](const Ledger& saved) { return branchMovesOf(*this).run(moves, saved, environment); });
}

Result<> Context::commitBy(Ledger next, const std::function<Result<>(Ledger&)>& write)
{
    if (next.exports.size() > mostExportsKept)
        next.exports.erase(next.exports.begin());
    TRY(sys::checkCancelled());
    const bool wasStale = std::exchange(m_stale, true);
    // The ledger holds only the last id, so no journal that is done may outlast it.
    TRY(transaction().recover());
    TRY(delivery().forgetIfDone());
    if (TRY(branchMovesOf(*this).recover()))
        return fail(Error::Code::Conflict,
                    "an earlier change of a branch has only now been noted; try again");
    TRY(sys::makeFolders(file("")));
    TRY(blobs.sync());
    auto done = write(next);
    if (!done && done.error().code() == Error::Code::Cancelled) {
        m_stale = wasStale;
        tidy();
    }
    TRY(std::move(done));
    adopt(std::move(next));
    tidy();
    return {};
}

void Context::tidy()
{
    if (!m_stale && !delivery().isPending())
        ignore(blobs.keepOnly(ledger.blobsInUse()));
}

} // namespace paddock::review
