#pragma once

#include "core/base/sys/fd.h"

#include <cstdint>
#include <fcntl.h>
#include <sys/stat.h>
#include <vector>

/// File system calls. Paths are bytes. Every descriptor is close-on-exec.
namespace paddock::sys {

Result<UniqueFd> openAt(int dir, const std::string& path, int flags, mode_t mode = 0);
/// openat2, with RESOLVE_* flags.
Result<UniqueFd> openResolved(int dir, const std::string& path, int flags, std::uint64_t resolve,
                              mode_t mode = 0);
/// Opens without leaving `dir` and without following any link: for trees that a sandbox wrote.
Result<UniqueFd> openBeneath(int dir, const std::string& path, int flags, mode_t mode = 0);
Result<UniqueFd> openFolder(const std::string& path);

/// Does not follow a link in the last component. An empty path means `dir` itself.
Result<struct stat> statAt(int dir, const std::string& path = {});
Result<std::string> readLinkAt(int dir, const std::string& path);
Result<std::string> realPath(const std::string& path);
/// These follow links.
bool exists(const std::string& path);
bool isFolder(const std::string& path);

struct FolderEntry {
    std::string name;
    unsigned char type; ///< DT_*; DT_UNKNOWN only if the entry has vanished or cannot be examined.
};
/// The entries of a folder that is open for reading, without "." and "..", in no order.
Result<std::vector<FolderEntry>> listFolder(int dir);

Result<std::string> readFileAt(int dir, const std::string& path, std::size_t limit = 16 << 20);
Result<std::string> readFile(const std::string& path, std::size_t limit = 16 << 20);
/// Creates or truncates, and writes in place.
Result<> writeFileAt(int dir, const std::string& path, std::string_view bytes, mode_t mode = 0644);

enum class Durability { Synced, Unsynced };
/// Replaces a file so that a reader sees the old or the new content, never a mix.
Result<> replaceFile(const std::string& path, std::string_view bytes, mode_t mode = 0600,
                     Durability durability = Durability::Synced);

/// `mkdir -p`.
Result<> makeFolders(const std::string& path, mode_t mode = 0700);
/// `rm -rf` that follows no link, at any depth, and unlocks folders whose mode forbids it.
/// A missing path is success.
Result<> removeTree(const std::string& path);

std::string joinPath(std::string_view parent, std::string_view child);
/// "/a/b" gives "/a", "/a" gives "/", and "a" gives "".
std::string parentPath(std::string_view path);
std::string baseName(std::string_view path);
/// Whether `path` is `folder` or lies beneath it, comparing whole components of normal paths.
bool isWithin(std::string_view path, std::string_view folder);

} // namespace paddock::sys
