#pragma once

#include "core/api/types/files.h"
#include "core/base/sys/fd.h"

#include <cstdint>
#include <optional>
#include <sys/types.h>
#include <vector>

/// Reading and writing single files of a running sandbox from outside, on a worker.
///
/// `root` is the sandbox's root, and paths are absolute in it. Links resolve as they do inside, so none leads
/// to the host. Only plain files and folders are opened, and none of the kernel's.
namespace paddock::automation {

constexpr std::size_t mostListed = 10000;

struct Piece {
    std::string bytes;
    std::uint64_t fileSize = 0;
    mode_t mode = 0;
};
Result<Piece> readPiece(int root, const std::string& path, std::uint64_t offset, std::size_t length);

struct Upload {
    std::string path;
    std::string bytes;
    bool append = false;
    std::optional<mode_t> mode; ///< Else a new file gets 0644, and an old one keeps its own.
};
/// Makes the folders that are missing. Returns the file's size.
Result<std::uint64_t> writePiece(int root, const Upload& upload);

/// By name. More than mostListed entries is Code::Limit.
Result<std::vector<api::FolderEntry>> listInside(int root, const std::string& path);

} // namespace paddock::automation
