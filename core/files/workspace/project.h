#pragma once

#include "core/base/sys/result.h"

namespace paddock::workspace {

/// The real path of the project that holds `cwd`: its git top level, else `cwd` itself.
/// A missing folder is Code::NotFound. The home, a folder above it and "/" are Code::Invalid; a
/// repository in one of those, such as one for dotfiles, does not count as a top level.
Result<std::string> findProject(const std::string& cwd, const std::string& home);

} // namespace paddock::workspace
