#pragma once

#include <string_view>
#include <vector>

/// The files of resources/, compiled in so that the programs need nothing beside them.
namespace paddock::resources {

struct File {
    std::string_view name; ///< Relative to resources/, such as "agents/claude.toml".
    std::string_view content;
};

/// The content of a file that the project ships. A wrong name is our mistake, and aborts.
std::string_view get(std::string_view name);
/// The files whose names start with `prefix`, sorted by name.
std::vector<File> under(std::string_view prefix);

} // namespace paddock::resources
