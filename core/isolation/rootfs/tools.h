#pragma once

#include "core/base/sys/caller.h"
#include "core/isolation/rootfs/machine_paths.h"

#include <set>

namespace paddock::rootfs {

/// What stands inside before any tool is added. All paths are real.
struct ExistingMounts {
    std::string home;
    std::string project;
    std::vector<std::string> system;  ///< The machine's folders that are shown anyway.
    std::vector<std::string> paddock; ///< Paddock's own folders, which hold the API's token.
    /// Folders that a private, writable one stands in for: the home, and the homes of tools outside it.
    std::vector<std::string> replaced;
    std::vector<std::string> siblings; ///< The further repositories, which stand there as the project does.

    /// Whether the machine's file is inside, with nothing added.
    bool shows(const std::string& real) const;
};

/// Says which of the machine's paths may be shown as a tool or a cache.
class Privacy {
public:
    Privacy(const sys::Caller& caller, const ExistingMounts& around, MachinePaths& paths);
    bool allows(const std::string& real) const;

private:
    std::vector<std::string> m_closed; ///< Nothing in these is shown, nor anything that holds them.
    std::vector<std::string> m_wide;   ///< Parts of these may be shown, but nothing that holds them.
};

/// What a sandbox needs from outside the system's folders for the user's own programs to run.
struct Tools {
    std::set<std::string> paths; ///< Real paths of folders and files, none inside another.
    Links links;                 ///< Those that lead to them, and to the caller's folder.
};

/// Follows the known toolchain folders, PATH, the shell and `program`. No link in the project is followed,
/// since a file of the repository must not grant anything.
Tools findTools(const sys::Caller& caller, const std::string& program, const ExistingMounts& around,
                const Privacy& privacy, MachinePaths& paths);

} // namespace paddock::rootfs
