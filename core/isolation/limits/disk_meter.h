#pragma once

#include "core/files/workspace/locked_files.h"

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

namespace paddock::limits {

/// Adds up what a sandbox has written, by walking the folders that it writes to. Thread-safe.
class DiskMeter {
public:
    struct Folders {
        std::vector<std::string> own;    ///< These count in full. The first is on the disk that is watched.
        std::vector<std::string> shared; ///< These outlive the sandbox, so only their growth counts.
    };
    struct Measure {
        std::uint64_t own = 0;
        std::uint64_t shared = 0;
    };

    DiskMeter(Folders folders, std::shared_ptr<workspace::LockedFiles> lockedFiles)
        : m_folders(std::move(folders)), m_lockedFiles(std::move(lockedFiles))
    {}

    /// Empty if `giveUp` said so on the way. With the sandbox's `proc`, files that were deleted but are
    /// still open count too.
    std::optional<Measure> measure(const std::function<bool()>& giveUp, int proc = -1) const;
    /// For a caller that must not wait long.
    std::optional<Measure> measureWithin(std::chrono::milliseconds budget, int proc = -1) const;
    /// Of the whole disk. Cheap, so it tells when a walk is worth it.
    std::int64_t freeBytes() const;

private:
    Folders m_folders;
    std::shared_ptr<workspace::LockedFiles> m_lockedFiles;
};

} // namespace paddock::limits
