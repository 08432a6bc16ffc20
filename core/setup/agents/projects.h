#pragma once

#include <string>
#include <vector>

namespace paddock::proposal {

/// Git checkouts near the top of `home`, the most recently used first, to offer to a new user. It looks at a
/// bounded number of folders, only at names and times, and blocks.
std::vector<std::string> findCheckouts(const std::string& home, std::size_t most);

} // namespace paddock::proposal
