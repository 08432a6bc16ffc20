#pragma once

#include <string>
#include <vector>

namespace paddock::rootfs {

/// A list of resources/root.toml, by its dotted key. Empty if there is none.
const std::vector<std::string>& listed(const std::string& key);

/// Whether one of that list's shell patterns matches. A "*" does not match "/".
bool matchesListed(const std::string& key, const std::string& name);

} // namespace paddock::rootfs
