#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace paddock::git {

/// Git's index file, versions 2 to 4, as far as is needed to carry it over to a copy of its checkout.
///
/// libgit2 refuses split, sparse and SHA-256 indexes, and cannot change stat data in place.
class Index {
public:
    struct Entry {
        std::string path;
        /// Stat data, cut to 32 bits as git does.
        std::uint32_t ctime, ctimeNs, mtime, mtimeNs, device, inode, mode, uid, gid, size;
        std::string object;
        std::uint16_t flags;
        std::uint16_t extendedFlags;

        void skipWorktree() { extendedFlags |= 0x4000; }
    };

    /// Empty if the bytes are not an index. A split one is made whole if `gitFolder`, a folder of the user's,
    /// is given.
    static std::optional<Index> parse(std::string_view bytes, const std::string& gitFolder = {});
    /// The whole index of a repository of the user's.
    static std::optional<Index> load(const std::string& gitFolder);
    /// Leaves out the extensions that describe one checkout or one file's offsets.
    std::string serialise() const;

    /// Whether git tracks this file, or anything in this folder.
    bool tracks(std::string_view path) const;

    std::vector<Entry> entries;

private:
    bool read(std::string_view bytes, const std::string& gitFolder);
    bool join(std::string_view link, const std::string& gitFolder);

    std::size_t m_hashSize = 0;
    std::string m_extensions;
};

} // namespace paddock::git
