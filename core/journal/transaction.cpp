#include "core/journal/transaction.h"

#include "core/journal/stage.h"
#include "core/sys/cancellation.h"
#include "core/text/bytes.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sys/file.h>
#include <unistd.h>

namespace paddock::journal {
namespace {

constexpr int journalVersion = 1;

struct Intent {
    std::string id;
    std::string folder;
    Steps steps;
};

Result<> saveIntent(const std::string& path, const Intent& intent)
{
    auto steps = nlohmann::json::array();
    for (const auto& step : intent.steps)
        steps.push_back({text::toWire(step.path), encode(step.before), encode(step.after)});
    const nlohmann::json stored{{"version", journalVersion},
                                {"id", intent.id},
                                {"folder", text::toWire(intent.folder)},
                                {"steps", steps}};
    return sys::replaceFile(path, stored.dump());
}

Result<Intent> loadIntent(const std::string& path)
{
    const auto bytes = TRY(sys::readFile(path, 1 << 30));
    try {
        const auto stored = nlohmann::json::parse(bytes);
        if (stored.at("version") > journalVersion)
            return fail(Error::Code::Unsupported, path + " was written by a newer Paddock; update this one");
        Intent intent{stored.at("id"), text::fromWire(stored.at("folder").get<std::string>())};
        for (const auto& step : stored.at("steps"))
            intent.steps.push_back(
                {text::fromWire(step.at(0).get<std::string>()), decode(step.at(1)), decode(step.at(2))});
        return intent;
    } catch (const nlohmann::json::exception&) {
        return fail(Error::Code::State, path + " is damaged");
    }
}

/// Adds a step that changes nothing for each read-only folder on the way, so that it is opened up and
/// closed again like any other.
Result<> addClosedFolders(tree::Root& root, Steps& steps)
{
    std::set<std::string> seen;
    for (const auto& step : steps)
        seen.insert(step.path);
    for (std::size_t at = 0, count = steps.size(); at < count; ++at) {
        for (auto path = sys::parentPath(steps[at].path); !path.empty() && seen.insert(path).second;
             path = sys::parentPath(path)) {
            const State state{plainMode(TRY(root.stat(path)).st_mode)};
            if (S_ISDIR(state.mode) && (state.mode & 0700) != 0700)
                steps.push_back({path, state, state});
        }
    }
    std::ranges::sort(steps, tree::PathOrder(), &Step::path);
    return {};
}

/// Transactions of several owners on one folder take turns. Where there are no locks, each still
/// checks every file as it replaces it.
Result<tree::Root> lockFolder(const std::string& folder, tree::LockedFiles* locked)
{
    auto root = TRY(tree::Root::at(folder, locked));
    for (int attempt = 0; attempt < 100 && ::flock(root.fd(), LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK;
         ++attempt)
        ::usleep(50'000);
    return root;
}

} // namespace

Transaction::Transaction(std::string journal, tree::LockedFiles* locked, LastCommitted lastCommitted)
    : m_journal(std::move(journal)), m_locked(locked), m_lastCommitted(std::move(lastCommitted))
{}

Result<> Transaction::run(const std::string& folder, Steps steps, const Blobs& blobs, const Commit& commit)
{
    TRY(recover());
    Intent intent{sys::randomHex(8), folder, std::move(steps)};
    if (intent.steps.empty()) {
        TRY(sys::passPointOfNoReturn());
        return commit(intent.id);
    }

    auto outcome = [&]() -> Result<> {
        auto root = TRY(lockFolder(folder, m_locked));
        TRY(addClosedFolders(root, intent.steps));
        TRY(saveIntent(m_journal, intent));
        Stage stage(root, std::string(stagingPrefix) + intent.id, intent.steps);
        TRY(stage.prepare(blobs));
        TRY(sys::passPointOfNoReturn());
        TRY(stage.apply());
        return commit(intent.id);
    }();

    // Success and failure end the same way as a crash, so the one path is always exercised.
    const auto done = recover();
    if (outcome || (done && *done))
        return {};
    if (!done)
        return fail(outcome.error().code(),
                    outcome.error().message() +
                        "; the rest will be taken back when this is mended: " + done.error().message());
    return outcome;
}

bool Transaction::isPending() const
{
    return sys::exists(m_journal);
}

Result<bool> Transaction::recover()
{
    const sys::CancellationScope shield;
    if (const auto there = sys::statAt(AT_FDCWD, m_journal); !there)
        return there.error().errnum() == ENOENT ? Result<bool>(false) : fail(there.error());
    const auto intent = TRY(loadIntent(m_journal));
    const bool done = TRY(m_lastCommitted()) == intent.id;

    // A folder that is missing may only be unmounted, so the journal is kept for it.
    auto root = TRY(lockFolder(intent.folder, m_locked));
    Stage stage(root, std::string(stagingPrefix) + intent.id, intent.steps);
    if (!done)
        TRY(stage.takeBack());
    TRY(stage.clear());
    TRY(check(::unlink(m_journal.c_str()), "removing", m_journal));
    return done;
}

} // namespace paddock::journal
