#pragma once

#include "core/base/sys/fd.h"

#include <optional>
#include <string>
#include <vector>

namespace paddock::rootfs {

/// Tells, in one system call, that some files and folders are surely as they were.
class ChangeWatch {
public:
    /// `paths` are relative to `top`, and hold the folder of each. Nothing if the kernel cannot watch them
    /// all.
    static std::optional<ChangeWatch> watch(const std::string& top, const std::vector<std::string>& paths);

    /// Whether none has been touched, and nothing mounted, since the last call or the start of the watch.
    bool hasHeld() const;

private:
    sys::UniqueFd m_changes;
    sys::UniqueFd m_mounts;
};

} // namespace paddock::rootfs
