#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace paddock::text {

/// Secret values, and the names that stand in for them in what is shown or stored.
struct Masks {
    static constexpr std::string_view opening = "[secret:";

    /// Names by value. A value comes before its own prefixes.
    std::map<std::string, std::string, std::greater<>> names;

    /// Does nothing for a value that is too short to tell from ordinary text.
    void learn(const std::string& name, const std::string& value);
    /// Each secret becomes "[secret:NAME]".
    std::string mask(std::string text) const;
    /// How much of a stream's start can be masked now. The rest may begin a secret, and has to wait for more.
    std::size_t settledLength(std::string_view stream) const;
    /// Those whose values stand somewhere in `texts`.
    Masks foundIn(const std::vector<std::string>& texts) const;
};

} // namespace paddock::text
