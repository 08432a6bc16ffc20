#pragma once

#include "core/sys/fd.h"

#include <set>

namespace paddock::rootfs {

/// The folder that stands in for the home, or for a tool's home. Sandboxes wrote it and may be writing it
/// now, so no link in it is followed and nothing is opened that could block. Paths are relative to it.
class PrivateFolder {
public:
    /// Makes it if need be. `records` is a folder that no sandbox sees.
    static Result<PrivateFolder> open(const std::string& path, std::string records);

    /// Removes the FIFOs among its dotfiles, on which a shell or git would wait for ever.
    void removeFifoDotfiles() const;
    /// Gives the owner's permissions back to the folders on the way to `path`.
    void unlockWayTo(const std::string& path);
    /// Makes the file hold `content`, or removes it if that is empty, unless a sandbox has put something
    /// of its own there.
    Result<> offer(const std::string& path, const std::string& content) const;

private:
    Result<sys::UniqueFd> makeFolder(const std::string& path) const;

    sys::UniqueFd m_top;
    std::string m_records; ///< What was last offered at each path.
    std::set<std::string> m_unlocked;
};

} // namespace paddock::rootfs
