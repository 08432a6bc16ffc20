#include "core/files/git_work/memory_saver.h"

#include "core/base/sys/exceptions.h"
#include "core/files/git_work/temporary.h"
#include "core/files/git_work/walk.h"
#include "core/files/tree/layer_copy.h"

#include <condition_variable>
#include <cstdio>

namespace paddock::git_work {
namespace {

/// Empty while a write could still go unnoticed.
Result<std::optional<std::size_t>> fingerprintOfFolders(tree::Root& root,
                                                        const std::vector<std::string>& tops)
{
    const auto start = tree::fileClock();
    std::size_t sum = 0;
    bool isRacy = false;
    for (const auto& top : tops)
        TRY(walk(root, top,
                 [&](const std::string& folder, std::vector<sys::FolderEntry>& entries) -> Result<> {
                     for (const auto& entry : entries) {
                         const auto path = sys::joinPath(folder, entry.name);
                         const auto status = root.stat(path);
                         const auto node = status ? tree::Node::of(*status) : tree::Node();
                         isRacy = isRacy || tree::isRacy(node.ctime, start);
                         sum += std::hash<std::string>()(path + ' ' + std::to_string(node.ctime));
                     }
                     return {};
                 }));
    return isRacy ? std::nullopt : std::optional(sum);
}

} // namespace

MemorySaver::MemorySaver(workspace::Workspace workspace, std::shared_ptr<tree::LockedFiles> locked,
                         sys::UniqueFd memory)
    : m_workspace(std::move(workspace)), m_locked(std::move(locked)), m_memory(std::move(memory)),
      m_thread([this](const std::stop_token& token) { run(token); })
{}

void MemorySaver::run(const std::stop_token& stop)
{
    using Clock = std::chrono::steady_clock;
    constexpr Clock::duration shortestRest = std::chrono::seconds(1);
    constexpr Clock::duration idleRest = std::chrono::seconds(5);
    std::condition_variable_any stopped;
    std::unique_lock lock(m_mutex);
    for (auto rest = idleRest; !stopped.wait_for(lock, stop, rest, [&] { return stop.stop_requested(); });) {
        const auto start = Clock::now();
        // It fails if a file goes while it is copied, and the next check mends that.
        ignore(sys::catching([this] { return save(); }));
        rest = std::max(m_saved == 0U ? idleRest : shortestRest, (Clock::now() - start) * 10);
    }
}

Result<std::unique_lock<std::mutex>> MemorySaver::saveAndHold()
{
    std::unique_lock lock(m_mutex);
    auto saved = save();
    for (int tries = 1; !saved && tries < 3; ++tries)
        saved = save();
    TRY(std::move(saved));
    return lock;
}

void MemorySaver::stop()
{
    m_thread.request_stop();
    const std::scoped_lock lock(m_mutex);
    m_memory.reset();
}

Result<> MemorySaver::save()
{
    if (!m_memory)
        return {};
    tree::Root root(TRY(sys::openAt(m_memory.get(), ".", O_RDONLY | O_DIRECTORY)), m_locked.get());
    auto tops = TRY(checkoutsIn(m_workspace, m_locked.get(), root, "/dev/shm"));
    std::erase(tops, "");
    const auto fingerprint = TRY(fingerprintOfFolders(root, tops));
    if (fingerprint && fingerprint == m_saved)
        return {};

    const auto copy = savedFolder(m_workspace) + "/dev/shm";
    const auto fresh = temporaryFolder(m_workspace) + "/memory.new";
    const auto shared = temporaryFolder(m_workspace) + "/memory.shared";
    TRY(sys::removeTree(fresh));
    for (const auto& top : tops) {
        TRY(sys::makeFolders(sys::parentPath(fresh + '/' + top), 0755));
        TRY(tree::copyLayer(sys::fdPath(TRY(root.folder(top))) + "/.", fresh + '/' + top, m_locked.get(),
                            shared));
    }
    if (!tops.empty()) {
        TRY(sys::makeFolders(copy, 0755));
        TRY(check(::renameat2(AT_FDCWD, fresh.c_str(), AT_FDCWD, copy.c_str(), RENAME_EXCHANGE),
                  "keeping worktrees"));
    }
    TRY(sys::removeTree(tops.empty() ? copy : fresh));
    m_saved = fingerprint;
    return tree::pruneShared(shared);
}

} // namespace paddock::git_work
