#pragma once

#include "core/base/sys/fd.h"

namespace paddock::tree {

/// Reaches the user's own files whatever their mode. An agent can leave files and folders with mode
/// 000, which the daemon, an ordinary user, cannot read. It is asked only after EACCES, from any thread.
class LockedFiles {
public:
    virtual ~LockedFiles() = default;

    /// openat() of one path component. `flags` only ever read (O_RDONLY or O_PATH), and have O_NOFOLLOW.
    /// An error carries the call's errno.
    virtual Result<sys::UniqueFd> open(int dir, const std::string& name, int flags) = 0;
    /// fgetxattr(); "" if there is no such attribute.
    virtual Result<std::string> readAttribute(int fd, const std::string& name) = 0;
};

} // namespace paddock::tree
