#pragma once

#include "core/files/review/scan.h"

namespace paddock::inbound {

/// What the user has done since the sandbox last had their files.
struct ProjectScan {
    review::Scan scan; ///< From each path's ancestor to the project's file.
    /// The top levels of the repositories in the project, relative to it.
    std::vector<std::string> checkouts;
    std::vector<std::string> hidden;
};

/// Leaves out what is ignored, hidden or git's own, and has each file as a start would give it. Reads only
/// the files whose stat data has changed.
Result<ProjectScan> scanProject(review::Trees& trees, tree::Tree& project);

} // namespace paddock::inbound
