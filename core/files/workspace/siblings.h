#pragma once

#include "core/base/sys/result.h"
#include "core/files/workspace/workspace.h"

/// The further repositories of a sandbox. Each has a workspace of its own, which lies in the folder of the
/// project's, and so is kept, measured and removed with it.
namespace paddock::workspace {

/// For Workspaces::create(). They are made in order, from 0.
std::string siblingId(const std::string& id, std::size_t number);
/// Where a sibling's folder lies in the project's, such as "with/0". Empty for any other workspace.
std::string placeOfSibling(const Workspace& workspace);
Result<std::vector<Workspace>> siblingsOf(const Workspace& workspace);
/// The workspace itself, and then its siblings.
Result<std::vector<Workspace>> withSiblings(const Workspace& workspace);

/// What the paths of a sibling's files begin with, such as "../lib". Empty for the project itself.
std::string siblingPath(const std::string& project, const std::string& sibling);

/// Where a sibling cannot be. All are real paths.
struct Surroundings {
    std::string project;
    std::string home;
    std::vector<std::string> paddock;

    /// The real path of the repository that holds `folder`, as for a project. `folder` is absolute, or
    /// relative to the project. Code::Invalid if it cannot be a sibling.
    Result<std::string> findSibling(const std::string& folder) const;
    /// The same for several, without repeats.
    Result<std::vector<std::string>> findSiblings(const std::vector<std::string>& folders) const;
};

} // namespace paddock::workspace
