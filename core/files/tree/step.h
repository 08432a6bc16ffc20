#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace paddock::journal {

/// What a path holds.
struct State {
    /// Type and permissions, without setuid, setgid and sticky bits; 0 for nothing.
    std::uint32_t mode = 0;
    std::uint64_t size = 0;
    std::string blob; ///< The SHA-256 of a file's content or a link's target.

    bool operator==(const State&) const = default;
};

/// The mode as a State has it.
std::uint32_t plainMode(std::uint32_t mode);

/// Whether it is a file or a link.
bool hasContent(const State& state);

/// As stored: "MODE SIZE BLOB".
std::string encode(const State& state);
State decode(const std::string& text);

struct Step {
    std::string path;
    State before;
    State after;
};

/// In tree::PathOrder, with a step for each folder that has to be made.
using Steps = std::vector<Step>;

} // namespace paddock::journal
