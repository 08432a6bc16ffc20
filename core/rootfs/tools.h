#pragma once

#include "core/rootfs/caller.h"

#include <set>

namespace paddock::rootfs {

/// What a sandbox needs from outside the system's folders for the user's own programs to run.
struct Tools {
    std::set<std::string> paths;              ///< Real paths of folders and files, none inside another.
    std::map<std::string, std::string> links; ///< The symbolic links that lead to them, by real path.
};

/// Follows the known toolchain folders, PATH and `program`. Nothing is returned that lies in one of
/// `visible`, or that holds or lies in one of `forbidden`, or that holds the home or private files.
Tools findTools(const Caller& caller, const std::string& program, const std::vector<std::string>& visible,
                const std::vector<std::string>& forbidden);

} // namespace paddock::rootfs
