#pragma once

#include "core/files/tree/blobs.h"
#include "core/files/tree/tree.h"

#include <map>
#include <memory>

namespace paddock::review {

/// A larger file is summarised, not compared line by line or merged.
constexpr std::uint64_t largestCompared = 8 << 20;
/// A larger file is not exported.
constexpr std::uint64_t largestExported = std::uint64_t{8} << 30;

/// What a path holds, and where to read it: in a tree, in the blobs, or in memory.
struct Version {
    std::uint32_t mode = 0; ///< As in journal::State.
    std::uint64_t size = 0;

    tree::Tree* tree = nullptr;
    std::string path;
    tree::Node node;
    std::string blob;
    std::shared_ptr<const std::string> bytes;

    static Result<Version> in(tree::Tree& tree, const std::string& path);
    static Version of(const journal::State& state);
    static Version of(std::uint32_t mode, std::string bytes);

    bool exists() const { return mode != 0; }
    bool isFolder() const { return S_ISDIR(mode); }
    bool isFile() const { return S_ISREG(mode); }
    bool isLink() const { return S_ISLNK(mode); }
    bool hasContent() const { return isFile() || isLink(); }
};

/// Hashes, by the stat data that vouches for them: inode, size, mtime and ctime.
using HashMemory =
    std::map<std::tuple<std::uint64_t, std::uint64_t, std::int64_t, std::int64_t>, std::string>;

/// Reads versions for one operation, and holds each to the bytes that it first had: a file that
/// changes between two reads is Code::Conflict. So what was compared is what gets written.
class Contents {
public:
    Contents(journal::Blobs& blobs, HashMemory& memory) : m_blobs(blobs), m_memory(memory) {}

    Result<std::string> hash(const Version& version);
    /// The hash, or for a very large file its stat data, which costs no reading.
    Result<std::string> identity(const Version& version);
    /// Type and content, whatever the permissions.
    Result<bool> sameContent(const Version& a, const Version& b);
    Result<bool> same(const Version& a, const Version& b);

    /// Empty for a folder or nothing. Code::Limit past `limit`.
    Result<std::string> read(const Version& version, std::uint64_t limit = largestCompared);
    /// Puts the content into the blobs.
    Result<journal::State> store(const Version& version);

private:
    const std::string* recall(const Version& version) const;
    Result<> remember(const Version& version, const std::string& hash);

    journal::Blobs& m_blobs;
    HashMemory& m_memory;
    HashMemory m_recent; ///< Of files too new for their stat data to be trusted later.
    std::int64_t m_start = tree::fileClock();
};

} // namespace paddock::review
