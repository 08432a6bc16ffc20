#pragma once

#include "core/isolation/rootfs/credentials.h"
#include "core/isolation/wire/messages.h"

namespace paddock::rootfs {

/// Turns folders of the machine into steps that show them inside without their sockets and FIFOs working.
class MachineMounts {
public:
    /// Reads the machine's mount table. `emptyFolder` stays empty.
    explicit MachineMounts(std::string emptyFolder);

    const std::string& emptyFolder() const { return m_empty; }

    /// Whether something is mounted beneath a folder. The kernel refuses a rootless overlay on such.
    bool hasMountsBeneath(const std::string& folder) const;

    /// Shows the real path `source` read-only. A folder with mounts beneath it is taken entry by entry.
    /// With `credentials`, those are left out.
    Result<> addReadOnly(std::vector<wire::Mount>& steps, const std::string& source,
                         const std::string& target, Credentials* credentials = nullptr) const;
    /// Shows the real folder `source` copy-on-write, with what is written kept in `layer`.
    Result<> addCopyOnWrite(std::vector<wire::Mount>& steps, const std::string& source,
                            const std::string& target, const std::string& layer) const;

private:
    std::string m_empty;
    std::vector<std::string> m_mountPoints;
};

} // namespace paddock::rootfs
