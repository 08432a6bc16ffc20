#include "core/setup/agents/projects.h"

#include "core/base/sys/files.h"

#include <deque>
#include <dirent.h>
#include <map>

namespace paddock::proposal {

std::vector<std::string> findCheckouts(const std::string& home, std::size_t most)
{
    constexpr int deepest = 3;
    constexpr std::size_t mostLookedAt = 2000;
    std::multimap<std::int64_t, std::string, std::greater<>> byTime;
    std::deque<std::pair<std::string, int>> waiting{{home, 0}};
    for (std::size_t seen = 0; !waiting.empty() && seen < mostLookedAt; ++seen, waiting.pop_front()) {
        const auto [path, depth] = waiting.front();
        if (const auto git = sys::statAt(AT_FDCWD, path + "/.git"); git && depth > 0) {
            byTime.emplace(git->st_mtim.tv_sec, path);
            continue;
        }
        const auto folder = sys::openFolder(path);
        if (!folder || depth == deepest)
            continue;
        for (const auto& entry : sys::listFolder(folder->get()).value_or(std::vector<sys::FolderEntry>{}))
            if (entry.type == DT_DIR && !entry.name.starts_with('.') && entry.name != "node_modules")
                waiting.emplace_back(sys::joinPath(path, entry.name), depth + 1);
    }
    std::vector<std::string> paths;
    for (const auto& [time, path] : byTime)
        if (paths.size() < most)
            paths.push_back(path);
    return paths;
}

} // namespace paddock::proposal
