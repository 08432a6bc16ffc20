#pragma once

#include "core/base/sys/result.h"
#include "core/files/tree/step.h"

#include <functional>

namespace paddock::journal {

/// Adds a step that changes nothing for each folder above the steps that has none, and puts them in order.
/// With `isWanted`, it does so only for the folders whose mode passes.
Result<> addParentFolders(Steps& steps,
                          const std::function<Result<std::uint32_t>(const std::string&)>& modeOf,
                          bool (*isWanted)(std::uint32_t mode) = nullptr);

} // namespace paddock::journal
