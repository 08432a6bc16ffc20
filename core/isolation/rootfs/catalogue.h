#pragma once

#include "core/base/sys/caller.h"

#include <string>
#include <vector>

namespace paddock::rootfs {

/// A list of resources/root.toml, by its dotted key. Empty if there is none.
const std::vector<std::string>& listed(const std::string& key);

/// Whether one of that list's shell patterns matches. A "*" does not match "/".
bool matchesListed(const std::string& key, const std::string& name);

/// Expands a leading "~" or "$NAME", which may have a default in resources/root.toml. Empty if the result is
/// not an absolute path.
std::string expandPath(const sys::Caller& caller, const std::string& path);
/// Those paths of a list that can be expanded.
std::vector<std::string> listedPaths(const sys::Caller& caller, const std::string& key);

} // namespace paddock::rootfs
