#pragma once

#include "core/sys/result.h"

#include <vector>

namespace paddock::blueprint {

/// Brings what set-up left in its homes into the lasting ones in `kept`, which several sandboxes use at once,
/// and which therefore cannot be the upper layer of an overlay. Sandboxes wrote `kept`, so no link in it is
/// followed.
///
/// What is missing is copied each time. After a new set-up its files replace those that are there, and those
/// of the last one go unless they were changed. `homes` are folders like `kept`, topmost first.
Result<> copyHomes(const std::vector<std::string>& homes, const std::string& kept);

} // namespace paddock::blueprint
