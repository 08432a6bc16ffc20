#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace paddock::policy {

/// A kind of device that `files.devices` can let into a sandbox.
struct Device {
    std::string_view name;
    std::string_view words;              ///< "the graphics card".
    std::vector<std::string_view> nodes; ///< Patterns for glob(3). A host may have none of them.
};

std::span<const Device> devices();
/// Null for an unknown name.
const Device* findDevice(std::string_view name);

} // namespace paddock::policy
