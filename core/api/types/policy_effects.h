#pragma once

#include <array>

/// What a setting does, and from when.
namespace paddock::api {

/// On what a sandbox can reach, compared with Paddock's defaults.
enum class Effect { Neutral, Widens, Narrows };
constexpr auto namesOf(Effect)
{
    return std::array{"neutral", "widens", "narrows"};
}

/// When a change of a setting takes effect.
enum class Applies {
    Now,         ///< In running sandboxes.
    NextCommand, ///< In each command that is started in them from now on.
    NextStart,
    NewSandbox,
    Mixed, ///< It adds or takes away other settings, each at its own moment.
};
constexpr auto namesOf(Applies)
{
    return std::array{"now", "next-command", "next-start", "new-sandbox", "mixed"};
}

} // namespace paddock::api
