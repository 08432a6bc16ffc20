#pragma once

#include "core/base/sys/fd.h"

#include <set>

struct archive;
struct archive_entry;

namespace paddock::unpack {

/// Applies hostile tar streams to one folder, each on top of those before it. Links are resolved as if the
/// folder were the root, so nothing outside it is read or written. Owners, set-id bits, extended attributes,
/// devices and FIFOs are left out.
class Unpacker {
public:
    explicit Unpacker(sys::UniqueFd root) : m_root(std::move(root)) {}

    /// Reads `file` to its end. Unless `digest` is empty, its bytes must have that "sha256:…": as they are,
    /// or with `ofContent` once decompressed.
    Result<> apply(int file, const std::string& digest, bool ofContent = false);

private:
    Result<> readEntries(archive* tar);
    Result<> addEntry(archive* tar, archive_entry* entry);
    Result<> addFile(archive* tar, archive_entry* entry, int parent, const std::string& name);
    Result<> addHardLink(const std::string& target, int parent, const std::string& name);
    Result<> applyWhiteout(int parent, const std::string& path);
    Result<> removeOlder(int folder, const std::string& path);
    Result<sys::UniqueFd> openFolder(const std::string& path) const;
    Result<sys::UniqueFd> makeFolder(const std::string& path);
    Result<> count(std::uint64_t bytes);

    sys::UniqueFd m_root;
    std::set<std::string> m_fresh; ///< What the present stream has added, which its own whiteouts spare.
    std::uint64_t m_entries = 0;
    std::uint64_t m_bytes = 0;
};

/// The error for content that is not what its name promises.
std::unexpected<Error> wrongDigest(const std::string& digest);

} // namespace paddock::unpack
