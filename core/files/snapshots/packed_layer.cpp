#include "core/files/snapshots/packed_layer.h"

#include <algorithm>
#include <dirent.h>

namespace paddock::snapshots {

Result<const Listing*> PackedLayer::listingOf(const Entry& folder)
{
    auto known = m_listings.find(folder.data);
    if (known == m_listings.end()) {
        auto listing = TRY(m_packs.listing(folder.data));
        known = m_listings.emplace(folder.data, std::move(listing)).first;
    }
    return &known->second;
}

Result<const Entry*> PackedLayer::entryAt(std::string_view path, std::uint32_t type)
{
    const Entry* entry = m_top.find(m_folder.substr(0, m_folder.find('/')));
    const auto slash = std::min(m_folder.find('/'), m_folder.size() - 1);
    for (const auto part : {std::string_view(m_folder).substr(slash + 1), path})
        for (std::size_t at = 0; entry && at < part.size();) {
            const auto name = part.substr(at, part.find('/', at) - at);
            at += name.size() + 1;
            entry = S_ISDIR(entry->status.mode) ? TRY(listingOf(*entry))->find(name) : nullptr;
        }
    if (!entry || (type != 0 && (entry->status.mode & S_IFMT) != type))
        return fail(Error::system(ENOENT, "finding", path));
    return entry;
}

Result<struct stat> PackedLayer::stat(const std::string& path)
{
    const Entry& entry = *TRY(entryAt(path));
    struct stat status{};
    status.st_mode = entry.status.mode;
    status.st_size = static_cast<off_t>(entry.status.size);
    status.st_mtim = {entry.status.mtimeSeconds, entry.status.mtimeNanoseconds};
    // Readers take files with the same stat data for the same, so one that is not vouched for gets its own.
    if ((entry.flags & Entry::vouched) != 0) {
        status.st_ino = entry.status.inode;
        status.st_ctim = {entry.status.ctime / 1'000'000'000, entry.status.ctime % 1'000'000'000};
    } else {
        status.st_ino = std::hash<std::string_view>()(entry.data);
    }
    return status;
}

Result<bool> PackedLayer::isOpaque(const std::string& folder)
{
    const auto attributes = attributesIn(TRY(entryAt(folder, S_IFDIR))->attributes);
    return std::ranges::count(attributes, Attributes::value_type(tree::opaqueAttribute, "y")) > 0;
}

Result<std::vector<sys::FolderEntry>> PackedLayer::list(const std::string& folder)
{
    const Entry* self = TRY(entryAt(folder, S_IFDIR));
    const Listing* listing = TRY(listingOf(*self));
    std::vector<sys::FolderEntry> entries;
    for (const auto& entry : listing->entries())
        entries.push_back({std::string(entry.name), static_cast<unsigned char>(IFTODT(entry.status.mode))});
    return entries;
}

Result<sys::UniqueFd> PackedLayer::openFile(const std::string& path)
{
    return m_packs.open(TRY(entryAt(path, S_IFREG))->data);
}

Result<std::string> PackedLayer::readLink(const std::string& path)
{
    return std::string(TRY(entryAt(path, S_IFLNK))->data);
}

Result<bool> PackedLayer::shares(PackedLayer& other, const std::string& path)
{
    auto ours = entryAt(path);
    auto theirs = other.entryAt(path);
    for (const auto* found : {&ours, &theirs})
        if (!*found)
            return tree::isAbsence(found->error()) ? Result<bool>(false) : fail(found->error());
    return (*ours)->status.mode == (*theirs)->status.mode && (*ours)->data == (*theirs)->data;
}

} // namespace paddock::snapshots
