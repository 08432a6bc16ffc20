#pragma once

#include "core/base/sys/result.h"

namespace paddock::rename_fix {

/// Makes a folder of a sandbox one that can be renamed, while the call to rename it waits.
///
/// A rootless overlay answers EXDEV for a folder that has anything in a lower layer, and only `mv` copes
/// with that. So the folder is made again, in the upper layer alone, by moving what it holds. `root` is the
/// sandbox's root and `path` is as the sandbox sees it. This does only what the sandbox could do itself:
/// through its own mounts, with no capability. On failure everything is moved back.
Result<> makeRenamable(int root, std::string path);

} // namespace paddock::rename_fix
