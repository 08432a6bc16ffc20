#pragma once

#include "core/base/sys/process.h"

#include <map>
#include <set>
#include <string>
#include <vector>

/// Fetching for a sandbox through the user's own git. See docs/internals/remotes.md.
namespace paddock::remotes {

/// One remote of a repository of the user's, or of one of its submodules.
struct Remote {
    std::string name;
    std::string url;   ///< As the user wrote it, so perhaps with a password.
    std::string shown; ///< Safe for the sandbox and the record. A local path is absolute.
    /// What a sandbox's copy of the repository has in place of `url`.
    std::string inside;
    /// What git inside may make of that, for a fetch or a push.
    std::set<std::string> spellings;
    std::string project;
    std::string checkout;  ///< The top of its repository, or for a missing submodule that of its parent.
    std::string submodule; ///< The path in the project, or empty.
    bool isCheckedOut = true;
    std::string localPath; ///< Empty unless it is on this machine.
};

/// The remotes of these repositories, as the user's git has them now. One that lies in any of them is left
/// out, since the sandbox has its own copy of that. Blocks.
std::vector<Remote> remotesOf(const std::vector<std::string>& projects, const sys::Environment& environment);

/// The remote that git inside means by `url` when it runs in `folder`, or null.
const Remote* findRemote(const std::vector<Remote>& remotes, const std::string& url,
                         const std::string& folder);

} // namespace paddock::remotes
