#pragma once

#include "core/base/sys/result.h"

#include <cstdint>
#include <cstring>
#include <tuple>
#include <vector>

/// The encoding of messages to the helper and to init: integers in host order, and strings and lists
/// behind their length. A struct takes part by having `static auto fields(auto& self)`.
namespace paddock::wire::encoding {

template <typename T>
concept Scalar = std::is_integral_v<T> || std::is_enum_v<T>;

template <typename T>
void put(std::string& out, const T& value)
{
    if constexpr (Scalar<T>) {
        out.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (requires { T::fields(value); }) {
        std::apply([&](const auto&... field) { (put(out, field), ...); }, T::fields(value));
    } else {
        put(out, static_cast<std::uint32_t>(value.size()));
        if constexpr (std::is_same_v<T, std::string>)
            out += value;
        else
            for (const auto& item : value)
                put(out, item);
    }
}

/// Strings end up in system calls, so one that holds a NUL is malformed.
template <typename T>
[[nodiscard]] bool get(std::string_view& in, T& value)
{
    if constexpr (std::is_same_v<T, bool>) {
        std::uint8_t byte = 0;
        const bool valid = get(in, byte) && byte <= 1;
        value = byte == 1;
        return valid;
    } else if constexpr (Scalar<T>) {
        if (in.size() < sizeof value)
            return false;
        in.copy(reinterpret_cast<char*>(&value), sizeof value);
        in.remove_prefix(sizeof value);
        return true;
    } else if constexpr (requires { T::fields(value); }) {
        return std::apply([&](auto&... field) { return (get(in, field) && ...); }, T::fields(value));
    } else {
        std::uint32_t size = 0;
        if (!get(in, size) || size > in.size())
            return false;
        if constexpr (std::is_same_v<T, std::string>) {
            value = in.substr(0, size);
            in.remove_prefix(size);
            return !value.contains('\0');
        } else {
            for (; size > 0; --size)
                if (!get(in, value.emplace_back()))
                    return false;
            return true;
        }
    }
}

} // namespace paddock::wire::encoding
