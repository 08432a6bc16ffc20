#pragma once

#include "core/rootfs/caller.h"

#include <mutex>

namespace paddock::rootfs {

/// The /etc that sandboxes see: a copy of what every user may read in the host's, without passwords, and
/// with accounts and name service of its own. A copy rather than a mount, because uid 0 would read
/// root's files through a mount, and because the kernel refuses an overlay on a folder with mounts in it.
class EtcCopy {
public:
    /// `folder` holds the copies. `resolver` is the address of the sandbox's name server.
    EtcCopy(std::string folder, std::string resolver);

    /// The path of a copy that matches the host's /etc now. Thread-safe.
    Result<std::string> current(const Caller& caller);
    /// Removes every copy but the newest. Call it while no sandbox runs.
    void sweep() const;

private:
    Result<> scan();
    std::string fingerprint() const;
    Result<> copyTo(const std::string& folder) const;

    std::string m_folder;
    std::string m_resolver;
    std::mutex m_mutex;
    std::vector<std::string> m_entries; ///< Relative to /etc; a folder comes before what is in it.
    std::string m_fingerprint;
};

} // namespace paddock::rootfs
