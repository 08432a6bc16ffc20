#include "core/files/tree/folder_lock.h"

#include "core/base/sys/cancellation.h"
#include "core/base/sys/files.h"

#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <sys/file.h>
#include <thread>

namespace paddock::journal {
namespace {

constexpr std::chrono::milliseconds lockPoll{sys::cancellationPollMs};
constexpr std::chrono::seconds longestLockWait{20};

struct Holders {
    std::mutex mutex;
    std::condition_variable changed;
    std::map<std::pair<dev_t, ino_t>, std::thread::id> threads;
};

Holders& holders()
{
    static Holders all;
    return all;
}

} // namespace

Result<> awaitLock(int fd)
{
    const auto deadline = std::chrono::steady_clock::now() + longestLockWait;
    while (::flock(fd, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK &&
           std::chrono::steady_clock::now() < deadline) {
        TRY(sys::checkCancelled());
        std::this_thread::sleep_for(lockPoll);
    }
    return {};
}

Result<FolderLock> FolderLock::take(const std::string& folder)
{
    auto opened = TRY(sys::openFolder(folder));
    const auto status = TRY(sys::statAt(opened.get()));
    const Identity identity{status.st_dev, status.st_ino};
    {
        auto& all = holders();
        std::unique_lock lock(all.mutex);
        const auto self = std::this_thread::get_id();
        if (const auto held = all.threads.find(identity); held != all.threads.end() && held->second == self)
            return FolderLock({}, identity);
        while (!all.threads.try_emplace(identity, self).second) {
            TRY(sys::checkCancelled());
            all.changed.wait_for(lock, lockPoll);
        }
    }
    FolderLock folderLock(std::move(opened), identity);
    TRY(awaitLock(folderLock.m_folder.get()));
    return folderLock;
}

FolderLock::~FolderLock()
{
    if (!m_folder)
        return;
    m_folder.reset();
    auto& all = holders();
    const std::scoped_lock lock(all.mutex);
    all.threads.erase(m_identity);
    all.changed.notify_all();
}

} // namespace paddock::journal
