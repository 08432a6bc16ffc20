#include "core/files/workspace/archive.h"

#include "core/base/text/words.h"
#include "core/files/tree/tree.h"

#include <charconv>
#include <unistd.h>

namespace paddock::storage {

int Archive::keepDays() const
{
    const auto stored = sys::readFile(m_folder + "/keep-days", 64).value_or("");
    int days = defaultDays;
    std::from_chars(stored.data(), stored.data() + stored.size(), days);
    return days >= 0 && days <= mostDays ? days : defaultDays;
}

Result<> Archive::setKeepDays(int days) const
{
    TRY(sys::makeFolders(m_folder));
    return sys::replaceFile(m_folder + "/keep-days", std::to_string(days) + '\n');
}

std::int64_t Archive::cutOff() const
{
    return text::nowMs() + 1 - keepDays() * std::int64_t{86'400'000};
}

Result<> Archive::saveDiff(const std::string& id, std::string_view patch) const
{
    if (patch.empty() || keepDays() == 0)
        return {};
    TRY(sys::makeFolders(m_folder));
    return sys::replaceFile(m_folder + '/' + id + ".patch", patch, 0600, sys::Durability::Unsynced);
}

Result<std::string> Archive::readDiff(const std::string& id) const
{
    auto patch = sys::readFile(m_folder + '/' + id + ".patch", 1 << 30);
    return !patch && patch.error().errnum() == ENOENT ? std::string() : std::move(patch);
}

std::uint64_t Archive::diffBytes(const std::string& id) const
{
    const auto status = sys::statAt(AT_FDCWD, m_folder + '/' + id + ".patch");
    return status ? status->st_size : 0;
}

std::uint64_t Archive::eraseBefore(std::int64_t time, const std::set<std::string>& spared) const
{
    std::uint64_t freed = 0;
    const auto folder = sys::openFolder(m_folder);
    if (!folder)
        return 0;
    for (const auto& entry : sys::listFolder(folder->get()).value_or(std::vector<sys::FolderEntry>())) {
        const auto status = sys::statAt(folder->get(), entry.name);
        if (status && entry.name.ends_with(".patch") &&
            !spared.contains(entry.name.substr(0, entry.name.rfind('.'))) &&
            tree::nanoseconds(status->st_mtim) / 1'000'000 < time &&
            ::unlinkat(folder->get(), entry.name.c_str(), 0) == 0)
            freed += status->st_size;
    }
    return freed;
}

std::uint64_t diskUse(const std::string& folder, tree::LockedFiles* locked)
{
    constexpr std::size_t longestPath = 8192;
    auto root = tree::Root::at(folder, locked);
    std::uint64_t bytes = 0;
    for (std::vector<std::string> waiting{""}; root && !waiting.empty();) {
        const auto path = std::move(waiting.back());
        waiting.pop_back();
        // An overlay keeps a locked folder there, which holds nothing.
        if (path == "work/work" || path.ends_with("/work/work"))
            continue;
        const auto dir = root->folder(path);
        if (!dir)
            continue;
        for (const auto& entry : sys::listFolder(*dir).value_or(std::vector<sys::FolderEntry>())) {
            const auto status = root->stat(sys::joinPath(path, entry.name));
            if (!status)
                continue;
            const bool isFolder = S_ISDIR(status->st_mode);
            bytes += status->st_blocks * 512 / (isFolder ? 1 : std::max<nlink_t>(status->st_nlink, 1));
            if (isFolder && path.size() < longestPath)
                waiting.push_back(sys::joinPath(path, entry.name));
        }
    }
    return bytes;
}

} // namespace paddock::storage
