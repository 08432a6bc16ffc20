#pragma once

#include "core/base/sys/result.h"

#include <compare>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <sys/stat.h>
#include <utility>
#include <vector>

/// The stored form of a folder. A listing never changes, so snapshots share those of unchanged folders.
namespace paddock::snapshots {

/// Some bytes of one of the store's data files.
struct Extent {
    /// Set in `file` for one that is a copy of a single file, with its holes, and not a pack.
    static constexpr std::uint64_t wholeFile = std::uint64_t{1} << 63;

    std::uint64_t file = 0;
    std::uint64_t offset = 0;
    std::uint64_t length = 0;

    auto operator<=>(const Extent&) const = default;
};

std::string encodeExtents(const std::vector<Extent>& extents);
std::vector<Extent> extentsIn(std::string_view data);
bool isWholeFile(std::string_view data);

using Attributes = std::vector<std::pair<std::string, std::string>>;
std::string encodeAttributes(const Attributes& attributes);
Attributes attributesIn(std::string_view encoded);

/// Its strings belong to a Listing, or to whoever is making one.
struct Entry {
    /// The live file's stat data when it was stored.
    struct Status {
        std::uint64_t inode = 0;
        std::uint64_t size = 0;
        std::int64_t mtimeSeconds = 0;
        std::int64_t ctime = 0;
        std::uint32_t mtimeNanoseconds = 0;
        std::uint32_t mode = 0;

        bool operator==(const Status&) const = default;
    };
    /// The live file is as stored for as long as its status is.
    static constexpr std::uint32_t vouched = 1;
    /// Other entries with its inode are names of the same file.
    static constexpr std::uint32_t linked = 2;

    Status status;
    std::uint32_t flags = 0;
    std::string_view name;
    std::string_view attributes;
    /// A link's target, or the extents of a file's content or of a folder's listing.
    std::string_view data;

    bool vouchesFor(const Status& live) const { return (flags & vouched) != 0 && status == live; }
};

Entry::Status statusOf(const struct stat& status);

/// Entries are added in the order of their names. An entry's data is its last bytes.
void appendEntry(std::string& listing, const Entry& entry);

/// Copies share their bytes.
class Listing {
public:
    static Result<Listing> parse(std::string bytes);

    std::string_view bytes() const { return m_bytes ? std::string_view(*m_bytes) : std::string_view(); }
    const std::vector<Entry>& entries() const { return m_entries; }
    /// Null if there is none.
    const Entry* find(std::string_view name) const;

private:
    std::shared_ptr<const std::string> m_bytes;
    std::vector<Entry> m_entries;
};

Error damagedSnapshot();

} // namespace paddock::snapshots
