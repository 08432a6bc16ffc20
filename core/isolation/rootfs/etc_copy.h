#pragma once

#include "core/isolation/rootfs/change_watch.h"
#include "core/isolation/rootfs/git_settings.h"
#include "core/isolation/wire/messages.h"

#include <array>
#include <mutex>

namespace paddock::rootfs {

/// The /etc that sandboxes see: a copy of what every user may read in the machine's, without passwords, and
/// with accounts and name service of its own. A copy rather than a mount, because uid 0 would read
/// root's files through a mount, and because the kernel refuses an overlay on a folder with mounts in it.
class EtcCopy {
public:
    /// `folder` holds the copies. `resolver` is the address of the sandbox's name server.
    EtcCopy(std::string folder, const std::string& resolver);

    /// The steps that show an /etc which matches the machine's now. Thread-safe.
    Result<std::vector<wire::Mount>> steps(const sys::Caller& caller, const GitSettings::Files& git);
    /// Removes every copy but the newest. Call it while no sandbox runs.
    void sweep() const;

private:
    struct Entry {
        std::string path; ///< Relative to /etc.
        mode_t mode = 0;
        std::string detail; ///< A link's target, or bytes that change whenever a file does.
    };

    bool isCurrent(int etc);
    Result<> refresh();
    /// Returns whether nothing beneath the folder had to be left out.
    bool scan(int etc, const std::string& parent);
    Result<> copyTo(int etc, const std::string& folder) const;

    std::string m_folder;
    std::map<std::string, std::string> m_own; ///< Files that stand in for the machine's.
    std::mutex m_mutex;
    std::string m_copy;
    std::vector<Entry> m_entries; ///< A folder comes before what is in it.
    std::vector<std::string> m_mounted;
    /// The copy is good for as long as these keep their inode, size and time.
    std::vector<std::pair<std::string, std::array<std::int64_t, 4>>> m_watched;
    /// Spares most starts a look at each of them.
    std::optional<ChangeWatch> m_changeWatch;
    bool m_triedToWatch = false;
};

} // namespace paddock::rootfs
