#pragma once

#include "core/base/text/json.h"

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

/// The API's methods, notifications and objects, as the daemon and its clients share them.
///
/// Each is a struct whose `void fields(auto& visit)` calls `visit("name", member, rules...)` for every
/// member. That one list decodes it, encodes it and describes it. A member is a bool, a number, a string of
/// any bytes, an enum, one of the values below, another such struct, or an optional, vector or map of those.
namespace paddock::api {

/// What the reference says of something that the API names. `details` is Markdown.
struct About {
    const char* name;
    const char* summary;
    const char* details = nullptr;
};

/// A method's struct has its parameters, a `static constexpr Method method` and a type `Reply`.
using Method = About;
/// A notification's struct has a `static constexpr Topic topic`.
using Topic = About;

/// The rules of a field, beside a string that says what it is for.
enum Rule : unsigned {
    required = 1,    ///< A caller must give it. Any other parameter keeps its member's first value.
    nullIfEmpty = 2, ///< An empty string or a zero is sent as null, and a caller's "" counts as missing.
    omitIfEmpty = 4, ///< It is left out if it is null, false, zero or empty. For an optional: only if null.
    isTable = 8,     ///< An Any that is an object or null. This only describes it.
};

/// What a caller may give for a number.
struct Range {
    double least;
    double most;
};

/// Milliseconds since 1970, sent as RFC 3339 in UTC.
struct Time {
    std::int64_t ms = 0;

    explicit operator bool() const { return ms != 0; }
    auto operator<=>(const Time&) const = default;
};

/// Sent as base64.
struct Bytes {
    std::string data;
};

/// JSON whose shape the API does not fix. Copies share it.
class Any {
public:
    Any() = default;
    explicit Any(Json value);

    bool isNull() const { return !m_value; }
    const Json& json() const;

private:
    std::shared_ptr<const Json> m_value;
};

/// The reply of a method that has nothing to say.
struct Empty {
    static constexpr const char* typeName = "Empty";
    void fields(auto& /*visit*/) {}
};

/// An enum counts from 0, and `constexpr auto namesOf(Enum)` beside it has an array of its names in the API.
template <typename T>
concept NamedEnum = std::is_enum_v<T> && requires { namesOf(T{}); };

/// A value that only a later release knows is read as one past the last, and is called "unknown".
template <NamedEnum T>
constexpr const char* nameOf(T value)
{
    constexpr auto names = namesOf(T{});
    const auto index = static_cast<std::size_t>(value);
    return index < names.size() ? names[index] : "unknown";
}

template <NamedEnum T>
constexpr std::optional<T> named(std::string_view name)
{
    constexpr auto names = namesOf(T{});
    for (std::size_t index = 0; index < names.size(); ++index)
        if (name == names[index])
            return static_cast<T>(index);
    return std::nullopt;
}

} // namespace paddock::api
