#pragma once

#include "core/base/sys/fd.h"

#include <chrono>
#include <functional>
#include <optional>
#include <vector>

namespace paddock::limits {

/// Adds up what a sandbox has written, by walking the folders that it writes to. It needs the capability to
/// read what the sandbox has locked. Thread-safe.
class DiskMeter {
public:
    struct Folder {
        sys::UniqueFd fd;
        std::string name;
    };
    struct Folders {
        std::vector<Folder> own;    ///< These count in full. The first is on the disk that is watched.
        std::vector<Folder> shared; ///< These outlive the sandbox, so only their growth counts.
    };
    struct Measure {
        std::uint64_t own = 0;
        std::uint64_t shared = 0;
    };

    explicit DiskMeter(Folders folders) : m_folders(std::move(folders)) {}

    /// Empty if `giveUp` said so on the way. With the sandbox's `proc`, files that were deleted but are
    /// still open count too.
    std::optional<Measure> measure(const std::function<bool()>& giveUp, int proc = -1) const;
    /// For a caller that must not wait long.
    std::optional<Measure> measureWithin(std::chrono::milliseconds budget, int proc = -1) const;
    /// Of the whole disk. Cheap, so it tells when a walk is worth it.
    std::int64_t freeBytes() const;

private:
    Folders m_folders;
};

} // namespace paddock::limits
