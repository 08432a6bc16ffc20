#pragma once

#include "core/base/sys/fd.h"

#include <set>
#include <vector>

namespace paddock::rootfs {

/// The folder that stands in for the home, or for a tool's home, before it is mounted. Sandboxes wrote it and
/// its lower layers, so no link in them is followed and nothing is opened that could block. Paths are
/// relative to it.
class PrivateFolder {
public:
    /// Makes it if need be. `beneath` are its lower layers, topmost first.
    static Result<PrivateFolder> open(const std::string& path, const std::vector<std::string>& beneath);

    /// Removes the FIFOs among its dotfiles, on which a shell or git would wait for ever.
    void removeFifoDotfiles() const;
    /// Gives the owner's permissions back to the folders on the way to `path`.
    void unlockWayTo(const std::string& path);
    /// Makes the file hold `content`, or removes it if that is empty, unless a sandbox has put something
    /// of its own there.
    Result<> offer(const std::string& path, const std::string& content) const;
    /// Has an empty file at the top while no lower layer has one of that name. Only `make` makes it.
    void standIn(const std::string& name, bool make) const;

private:
    Result<sys::UniqueFd> makeFolder(const std::string& path) const;
    bool liesBeneath(const std::string& path) const;

    std::vector<std::string> m_layers; ///< Itself, and then the lower ones.
    std::vector<sys::UniqueFd> m_tops;
    std::set<std::string> m_unlocked;
};

} // namespace paddock::rootfs
