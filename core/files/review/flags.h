#pragma once

#include <string>
#include <string_view>
#include <vector>

/// Reasons to look at a change first, from resources/flags.toml.
namespace paddock::flags {

struct Flag {
    std::string id;
    std::string message;
    bool holdsBack = false; ///< The file is exported only when it is named.
};
using Flags = std::vector<Flag>;

/// Adds the flag with this id, unless it is there. An unknown id is our mistake, and throws.
void add(Flags& flags, std::string_view id);
/// Adds what the name alone calls for. A link also gets the flags of the folder that it could stand for.
void addForPath(Flags& flags, std::string_view path, bool isLink);
/// Adds what a line that the agent wrote calls for.
void addForLine(Flags& flags, std::string_view line, bool startsFile);

/// The first flag that holds the file back, or null.
const Flag* holdingBack(const Flags& flags);
/// From how many deleted files on each of them is flagged.
std::size_t massDeletion();

} // namespace paddock::flags
