#pragma once

#include "core/api/types/type.h"

namespace paddock::api {

/// Which way a value travels.
enum class Flow {
    /// Parameters. Those that have their first value are not sent, so that a daemon which is older than its
    /// client takes the call. The daemon checks each rule, and fails with Code::Invalid.
    ToDaemon,
    /// Replies and notifications. A client skips fields that it does not know and does without those that are
    /// missing, since the daemon may be of another release. A wrong type is Code::Protocol.
    FromDaemon,
};

Json encode(const void* value, const Type& type, Flow flow);
/// Null counts as missing.
Result<> decode(const Json& json, void* value, const Type& type, Flow flow);
/// The same JSON as text, and as a value that needs no JSON header.
std::string encodeText(const void* value, const Type& type, int indent);
Any encodeAny(const void* value, const Type& type);

/// The names of an object's fields.
std::vector<std::string> fieldNames(const Type& type);

template <typename T>
auto encode(const T& value, Flow flow = Flow::FromDaemon)
{
    return encode(static_cast<const void*>(&value), typeOf<T>(), flow);
}

template <typename T>
std::string encodeText(const T& value, int indent = -1)
{
    return encodeText(&value, typeOf<T>(), indent);
}

template <typename T>
Any encodeAny(const T& value)
{
    return encodeAny(&value, typeOf<T>());
}

template <typename T>
Result<T> decode(const Json& json, Flow flow = Flow::FromDaemon)
{
    T value{};
    TRY(decode(json, &value, typeOf<T>(), flow));
    return value;
}

/// What the daemon has sent unasked.
struct Notification {
    std::string name;
    Any params;

    /// Empty if it is another one.
    template <typename T>
    std::optional<T> as() const
    {
        if (name != T::topic.name)
            return std::nullopt;
        T value{};
        if (!decode(params.json(), &value, typeOf<T>(), Flow::FromDaemon))
            return std::nullopt;
        return value;
    }
};

} // namespace paddock::api
