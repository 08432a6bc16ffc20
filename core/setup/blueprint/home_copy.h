#pragma once

#include "core/base/sys/result.h"

namespace paddock::blueprint {

/// Sandboxes once wrote a blueprint's home together, and what set-up left was copied into it. Those copies
/// would now hide the files of a later set-up, so this removes them from `kept`, unless they were changed.
Result<> dropHomeCopies(const std::string& kept);

} // namespace paddock::blueprint
