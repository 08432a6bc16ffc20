#pragma once

#include "core/base/sys/result.h"

#include <vector>

/// What set-up wrote in the project lies over the project's frozen copy. That is frozen anew for each
/// sandbox, so wherever the user has since changed a file that set-up covers, their version goes on top
/// again. An ignored folder, such as node_modules, is left as set-up made it: a mix of two would work for
/// nobody.
///
/// `frozen` are the copy's layers, and `items` folders of the Cache, both topmost first.
namespace paddock::blueprint {

/// Notes, in a finished and unlocked draft, what it covers of the copy that set-up ran on.
Result<> noteCovered(const std::string& draft, const std::vector<std::string>& frozen,
                     const std::string& project);

/// The layers to lay over `frozen`, topmost first. They last as long as the items do.
Result<std::vector<std::string>> layersOver(const std::vector<std::string>& frozen,
                                            const std::vector<std::string>& items,
                                            const std::string& project);

} // namespace paddock::blueprint
