#pragma once

#include <cstdint>

namespace paddock::sys {

/// A daemon adopts only runners of this number. Raise it whenever a message of core/isolation/keeper or
/// core/supervisor/protocol changes, or anything that a daemon leaves with a keeper.
constexpr std::uint32_t runnerProtocol = 2;

} // namespace paddock::sys
