#include "core/files/snapshots/listing.h"

#include "core/files/tree/tree.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <sys/stat.h>

namespace paddock::snapshots {
namespace {

struct EntryHead {
    Entry::Status status;
    std::uint32_t flags = 0;
    std::uint32_t nameSize = 0;
    std::uint32_t attributesSize = 0;
    std::uint32_t dataSize = 0;
};
static_assert(sizeof(EntryHead) == 56 && sizeof(Extent) == 24 && std::endian::native == std::endian::little,
              "these are stored as they lie in memory");

template <typename T>
void appendRaw(std::string& out, const T& value)
{
    out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

/// False if too little is left.
template <typename T>
bool takeRaw(std::string_view& in, T& value)
{
    if (in.size() < sizeof value)
        return false;
    std::memcpy(static_cast<void*>(&value), in.data(), sizeof value);
    in.remove_prefix(sizeof value);
    return true;
}

bool takeBytes(std::string_view& in, std::size_t size, std::string_view& bytes)
{
    if (in.size() < size)
        return false;
    bytes = in.substr(0, size);
    in.remove_prefix(size);
    return true;
}

bool isName(std::string_view name)
{
    return !name.empty() && name != "." && name != ".." && !name.contains('/') && !name.contains('\0');
}

} // namespace

std::string encodeExtents(const std::vector<Extent>& extents)
{
    std::string data;
    for (const auto& extent : extents)
        appendRaw(data, extent);
    return data;
}

std::vector<Extent> extentsIn(std::string_view data)
{
    std::vector<Extent> extents;
    for (Extent extent; takeRaw(data, extent);)
        extents.push_back(extent);
    return extents;
}

bool isWholeFile(std::string_view data)
{
    Extent first;
    return takeRaw(data, first) && (first.file & Extent::wholeFile) != 0;
}

std::string encodeAttributes(const Attributes& attributes)
{
    std::string encoded;
    for (const auto& [name, value] : attributes) {
        appendRaw(encoded, static_cast<std::uint32_t>(name.size()));
        appendRaw(encoded, static_cast<std::uint32_t>(value.size()));
        encoded += name + value;
    }
    return encoded;
}

Attributes attributesIn(std::string_view encoded)
{
    Attributes attributes;
    std::uint32_t nameSize = 0;
    std::uint32_t valueSize = 0;
    std::string_view name;
    std::string_view value;
    while (takeRaw(encoded, nameSize) && takeRaw(encoded, valueSize) && takeBytes(encoded, nameSize, name) &&
           takeBytes(encoded, valueSize, value))
        attributes.emplace_back(name, value);
    return attributes;
}

Entry::Status statusOf(const struct stat& status)
{
    // The overlay's whiteouts are all names of one inode, whose times change with each new one.
    if (S_ISCHR(status.st_mode))
        return {.mode = S_IFCHR};
    return {status.st_ino,
            static_cast<std::uint64_t>(status.st_size),
            status.st_mtim.tv_sec,
            tree::nanoseconds(status.st_ctim),
            static_cast<std::uint32_t>(status.st_mtim.tv_nsec),
            status.st_mode};
}

void appendEntry(std::string& listing, const Entry& entry)
{
    appendRaw(listing, EntryHead{entry.status, entry.flags, static_cast<std::uint32_t>(entry.name.size()),
                                 static_cast<std::uint32_t>(entry.attributes.size()),
                                 static_cast<std::uint32_t>(entry.data.size())});
    listing.append(entry.name).append(entry.attributes).append(entry.data);
}

Result<Listing> Listing::parse(std::string bytes)
{
    Listing listing;
    listing.m_bytes = std::make_shared<const std::string>(std::move(bytes));
    listing.m_entries.reserve(listing.m_bytes->size() / (sizeof(EntryHead) + sizeof(Extent)));
    for (std::string_view rest = *listing.m_bytes; !rest.empty();) {
        EntryHead head;
        Entry entry;
        if (!takeRaw(rest, head) || !takeBytes(rest, head.nameSize, entry.name) ||
            !takeBytes(rest, head.attributesSize, entry.attributes) ||
            !takeBytes(rest, head.dataSize, entry.data) || !isName(entry.name) ||
            (!listing.m_entries.empty() && listing.m_entries.back().name >= entry.name) ||
            (S_ISDIR(head.status.mode) && entry.data.size() != sizeof(Extent)))
            return fail(damagedSnapshot());
        entry.status = head.status;
        entry.flags = head.flags;
        listing.m_entries.push_back(entry);
    }
    return listing;
}

const Entry* Listing::find(std::string_view name) const
{
    const auto found = std::ranges::lower_bound(m_entries, name, {}, &Entry::name);
    return found != m_entries.end() && found->name == name ? &*found : nullptr;
}

Error damagedSnapshot()
{
    return {Error::Code::State, "a snapshot's stored files are damaged; remove that snapshot"};
}

} // namespace paddock::snapshots
