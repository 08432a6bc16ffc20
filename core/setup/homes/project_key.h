#pragma once

#include "core/base/sys/result.h"

namespace paddock::homes {

/// Names the repository that is now at the path `top`, so that another one at the same path gets neither
/// its kept home nor its logins. The first one's key is the path. Blocks, and is thread-safe.
///
/// A repository is known by when its `.git` was made, or a folder without one by when that was, and a new
/// clone by the address of its `origin`. A linked worktree has its repository's key.
Result<std::string> projectKey(const std::string& stateFolder, const std::string& top);

std::string projectOfKey(const std::string& key);

} // namespace paddock::homes
