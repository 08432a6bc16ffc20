#include "core/files/tree/transaction.h"

#include "core/base/sys/cancellation.h"
#include "core/files/tree/folder_lock.h"
#include "core/files/tree/stage.h"

#include "core/files/tree/parent_folders.h"
#include <algorithm>
#include <unistd.h>

namespace paddock::journal {
namespace {

/// Adds a step that changes nothing for each read-only folder on the way, so that it is opened up and
/// closed again like any other.
Result<> addClosedFolders(tree::Root& root, Steps& steps)
{
    return addParentFolders(
        steps, [&](const std::string& path) -> Result<std::uint32_t> { return TRY(root.stat(path)).st_mode; },
        [](std::uint32_t mode) { return S_ISDIR(mode) && (mode & 0700) != 0700; });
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

    const auto folderLock = TRY(FolderLock::take(folder));
    auto outcome = [&]() -> Result<> {
        auto root = TRY(tree::Root::at(folder, m_locked));
        TRY(addClosedFolders(root, intent.steps));
        TRY(intent.save(m_journal));
        Stage stage(root, std::string(stagingPrefix) + intent.id, intent.steps);
        TRY(stage.prepare(blobs));
        TRY(sys::passPointOfNoReturn());
        TRY(stage.apply());
        return commit(intent.id);
    }();

    // Success and failure end the same way as a crash, so the one path is always exercised.
    return afterRecovery(std::move(outcome), recover());
}

bool Transaction::isPending() const
{
    return sys::exists(m_journal);
}

Result<bool> Transaction::recover()
{
    const sys::CancellationScope shield;
    const auto intent = TRY(Intent::load(m_journal));
    if (!intent)
        return false;
    const bool done = TRY(m_lastCommitted()) == intent->id;

    // A folder that is missing may only be unmounted, so the journal is kept for it.
    const auto folderLock = TRY(FolderLock::take(intent->folder));
    auto root = TRY(tree::Root::at(intent->folder, m_locked));
    Stage stage(root, std::string(stagingPrefix) + intent->id, intent->steps);
    if (!done)
        TRY(stage.takeBack());
    TRY(stage.clear());
    TRY(check(::unlink(m_journal.c_str()), "removing", m_journal));
    return done;
}

} // namespace paddock::journal
