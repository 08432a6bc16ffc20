#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace paddock::jobs {
struct Findings;
struct Token;
} // namespace paddock::jobs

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
/// What a worker is to look for in the lines that the agent wrote.
const std::vector<jobs::Token>& tokens();
/// Adds what its findings call for.
void addForLines(Flags& flags, const jobs::Findings& found);

/// The first flag that holds the file back, or null.
const Flag* holdingBack(const Flags& flags);
/// From how many deleted files on each of them is flagged.
std::size_t massDeletion();

} // namespace paddock::flags
