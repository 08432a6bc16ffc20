#pragma once

#include "core/base/sys/result.h"

namespace paddock::git {

/// Call before using libgit2. The first call takes milliseconds, so quick paths stay clear of it.
void startLibrary();
/// This thread's last libgit2 error.
Error libraryError(std::string_view operation);

} // namespace paddock::git
