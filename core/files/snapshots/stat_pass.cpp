#include "core/files/snapshots/stat_pass.h"

#include "core/base/sys/exceptions.h"
#include "core/base/sys/files.h"
#include "core/files/snapshots/packs.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace paddock::snapshots {
namespace {

constexpr unsigned mostStatThreads = 8;
/// Fewer are not worth a thread.
constexpr std::size_t foldersForHelp = 16;

class StatPass {
public:
    StatPass(int parent, const std::string& dataFolder) : m_parent(parent), m_dataFolder(dataFolder) {}

    Doubts run(const Entry& top)
    {
        m_waiting.push_back({std::string(top.name), std::string(top.data)});
        work(foldersForHelp);
        std::vector<std::jthread> helpers;
        if (!m_waiting.empty())
            for (auto count = std::min(std::thread::hardware_concurrency(), mostStatThreads); count > 1;
                 --count)
                ignore(sys::catching([&] { helpers.emplace_back([this] { work(SIZE_MAX); }); }));
        work(SIZE_MAX);
        helpers.clear();
        return std::move(m_doubts);
    }

private:
    struct Folder {
        std::string path;
        std::string data;
    };

    void work(std::size_t most)
    {
        Packs packs(m_dataFolder);
        std::unique_lock lock(m_mutex);
        for (; most > 0; --most) {
            m_progress.wait(lock, [this] { return !m_waiting.empty() || m_busy == 0; });
            if (m_waiting.empty())
                return;
            const Folder folder = std::move(m_waiting.back());
            m_waiting.pop_back();
            ++m_busy;
            lock.unlock();
            std::vector<Folder> inside;
            const auto same = sys::catching([&] { return isAsListed(packs, folder, inside); });
            lock.lock();
            --m_busy;
            if (same)
                std::ranges::move(inside, std::back_inserter(m_waiting));
            if (!same || !*same)
                doubt(folder.path, same ? Doubt::Changed : Doubt::Unchecked);
            m_progress.notify_all();
        }
    }

    /// It fails for what is locked or lies past PATH_MAX, which is left to the caller's slower ways.
    Result<bool> isAsListed(Packs& packs, const Folder& folder, std::vector<Folder>& inside) const
    {
        const auto dir = TRY(sys::openBeneath(m_parent, folder.path, O_PATH | O_DIRECTORY));
        const auto listing = TRY(packs.listing(folder.data));
        bool same = true;
        std::string name;
        for (const auto& entry : listing.entries()) {
            struct stat status{};
            same = same &&
                   ::fstatat(dir.get(), name.assign(entry.name).c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0 &&
                   entry.vouchesFor(statusOf(status));
            if (S_ISDIR(entry.status.mode))
                inside.push_back({sys::joinPath(folder.path, entry.name), std::string(entry.data)});
        }
        return same;
    }

    void doubt(std::string path, Doubt doubt)
    {
        m_doubts[path] = doubt;
        while (!(path = sys::parentPath(path)).empty() && m_doubts.emplace(path, Doubt::Changed).second) {
        }
    }

    int m_parent;
    const std::string& m_dataFolder;
    std::mutex m_mutex;
    std::condition_variable m_progress;
    std::vector<Folder> m_waiting;
    std::size_t m_busy = 0;
    Doubts m_doubts;
};

} // namespace

Doubts findDoubts(int parent, const Entry& folder, const std::string& dataFolder)
{
    return StatPass(parent, dataFolder).run(folder);
}

} // namespace paddock::snapshots
