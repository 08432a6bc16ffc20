#pragma once

#include "core/base/sys/caller.h"
#include "core/base/sys/places.h"

namespace paddock::mounts {

/// What a path is judged against.
struct Vicinity {
    sys::Caller caller;
    std::string project;
    sys::Places places;
};

/// A folder or file of the host that can be shown in a sandbox.
struct MachinePath {
    std::string path; ///< With every link resolved.
    bool isFolder = false;
    /// Showing it at its own path would cover what the sandbox needs, or change its project.
    bool displaced = false;
    std::vector<std::string> masked; ///< Folders in it that stay hidden. With any, it cannot be a copy.
    std::string warning;             ///< If not empty, the user has to confirm it.
};

/// `named` is absolute or starts with "~". It blocks on the file system.
Result<MachinePath> examinePath(const std::string& named, const Vicinity& vicinity);
/// For a path that the user was shown: Code::Conflict if a link now leads it elsewhere.
Result<MachinePath> examineShownPath(const std::string& shown, const Vicinity& vicinity);

} // namespace paddock::mounts
