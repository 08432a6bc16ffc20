#pragma once

#include "core/base/sys/fields.h"
#include "core/base/sys/result.h"

#include <chrono>
#include <cmath>
#include <cstdint>
#include <optional>
#include <variant>

/// The encoding of messages between Paddock's processes: numbers in host order, strings and lists behind
/// their length, and the members of a plain struct in their order. What is decoded may be hostile.
namespace paddock::codec {

/// The highest value of an enum that has no namesOf(). Each such enum in a message specialises it.
template <typename E>
inline constexpr std::optional<E> last = std::nullopt;

/// Specialised for a class that is no plain struct, with `static P to(const T&)` for some plain P, and
/// `static Result<T> from(P)`.
template <typename T>
struct As;

/// Whether strings may hold a NUL. Those that end up in system calls may not.
enum class Nul : std::uint8_t { Refused, Allowed };

namespace detail {

template <typename T, template <typename...> typename Template>
inline constexpr bool is = false;
template <template <typename...> typename Template, typename... Arguments>
inline constexpr bool is<Template<Arguments...>, Template> = true;

template <typename T>
concept Converted = requires(const T& value) { As<T>::to(value); };
template <typename T>
concept List = requires(T& list) { list.insert(list.end(), *list.begin()); };

template <typename E>
consteval std::uint64_t highestOf()
{
    if constexpr (requires { namesOf(E{}); })
        return namesOf(E{}).size() - 1;
    else
        return static_cast<std::uint64_t>(last<E>.value());
}

struct Malformed : std::exception {};

} // namespace detail

template <typename T>
void put(std::string& out, const T& value)
{
    using detail::is;
    if constexpr (detail::Converted<T>) {
        codec::put(out, As<T>::to(value));
    } else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
        out.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (std::is_same_v<T, std::string>) {
        codec::put(out, static_cast<std::uint32_t>(value.size()));
        out += value;
    } else if constexpr (is<T, std::chrono::duration>) {
        codec::put(out, value.count());
    } else if constexpr (is<T, std::optional>) {
        codec::put(out, value.has_value());
        if (value)
            codec::put(out, *value);
    } else if constexpr (is<T, Result>) {
        codec::put(out, value.has_value());
        if (!value)
            codec::put(out, value.error());
        else if constexpr (!std::is_void_v<typename T::value_type>)
            codec::put(out, *value);
    } else if constexpr (is<T, std::variant>) {
        codec::put(out, static_cast<std::uint8_t>(value.index()));
        std::visit([&](const auto& held) { codec::put(out, held); }, value);
    } else if constexpr (detail::List<T>) {
        codec::put(out, static_cast<std::uint32_t>(value.size()));
        for (const auto& item : value)
            codec::put(out, item);
    } else {
        std::apply([&](const auto&... field) { (codec::put(out, field), ...); },
                   [&] {
                       if constexpr (is<T, std::pair>)
                           return std::tie(value.first, value.second);
                       else
                           return sys::fieldsOf(value);
                   }());
    }
}

template <typename T>
std::string encode(const T& value)
{
    std::string bytes;
    codec::put(bytes, value);
    return bytes;
}

namespace detail {

/// Throws Malformed, so that a type needs no default to be read.
struct Reader {
    std::string_view rest;
    Nul nul;
    std::size_t itemsLeft;

    static void require(bool holds)
    {
        if (!holds)
            throw Malformed();
    }

    std::string_view take(std::size_t size)
    {
        require(size <= rest.size());
        return std::exchange(rest, rest.substr(size)).substr(0, size);
    }

    template <typename T, typename... Fields>
    T readFields(std::type_identity<std::tuple<Fields...>> /*types*/)
    {
        return T{read<std::remove_cvref_t<Fields>>()...};
    }

    template <typename... Kinds>
    std::variant<Kinds...> readOneOf(std::type_identity<std::variant<Kinds...>> /*types*/)
    {
        constexpr std::array readers{
            +[](Reader& reader) { return std::variant<Kinds...>(reader.read<Kinds>()); }...};
        const auto index = read<std::uint8_t>();
        require(index < readers.size());
        return readers[index](*this);
    }

    template <typename T>
    T read()
    {
        if constexpr (Converted<T>) {
            auto value = As<T>::from(read<decltype(As<T>::to(std::declval<const T&>()))>());
            require(value.has_value());
            return std::move(*value);
        } else if constexpr (std::is_same_v<T, bool>) {
            const auto byte = read<std::uint8_t>();
            require(byte <= 1);
            return byte == 1;
        } else if constexpr (std::is_enum_v<T>) {
            const auto number = read<std::make_unsigned_t<T>>();
            require(number <= highestOf<T>());
            return static_cast<T>(number);
        } else if constexpr (std::is_arithmetic_v<T>) {
            T number{};
            take(sizeof number).copy(reinterpret_cast<char*>(&number), sizeof number);
            if constexpr (std::is_floating_point_v<T>)
                require(std::isfinite(number));
            return number;
        } else if constexpr (std::is_same_v<T, std::string>) {
            const auto text = take(read<std::uint32_t>());
            require(nul == Nul::Allowed || !text.contains('\0'));
            return T(text);
        } else if constexpr (is<T, std::chrono::duration>) {
            return T(read<typename T::rep>());
        } else if constexpr (is<T, std::optional>) {
            return read<bool>() ? T(read<typename T::value_type>()) : T();
        } else if constexpr (std::is_same_v<T, Result<>>) {
            return read<bool>() ? T() : T(fail(read<typename T::error_type>()));
        } else if constexpr (is<T, Result>) {
            return read<bool>() ? T(read<typename T::value_type>()) : T(fail(read<typename T::error_type>()));
        } else if constexpr (is<T, std::variant>) {
            return readOneOf(std::type_identity<T>());
        } else if constexpr (List<T>) {
            T list;
            auto size = read<std::uint32_t>();
            require(size <= rest.size() && size <= itemsLeft);
            for (itemsLeft -= size; size > 0; --size)
                list.insert(list.end(), read<typename T::value_type>());
            return list;
        } else if constexpr (is<T, std::pair>) {
            return readFields<T>(
                std::type_identity<std::tuple<typename T::first_type, typename T::second_type>>());
        } else {
            return readFields<T>(std::type_identity<decltype(sys::fieldsOf(std::declval<T&>()))>());
        }
    }
};

} // namespace detail

/// Code::Protocol unless `bytes` are exactly one T, whose lists have at most `mostItems` together. An item
/// can take far more memory than its bytes.
template <typename T>
Result<T> decode(std::string_view bytes, Nul nul = Nul::Allowed, std::size_t mostItems = SIZE_MAX)
{
    try {
        detail::Reader reader{bytes, nul, mostItems};
        T value = reader.read<T>();
        detail::Reader::require(reader.rest.empty());
        return Result<T>(std::in_place, std::move(value));
    } catch (const detail::Malformed&) {
        return fail(Error::Code::Protocol, "malformed message");
    }
}

template <>
struct As<Error> {
    struct Plain {
        Error::Code code;
        std::string message;
        std::int32_t errnum;
    };
    static Plain to(const Error& error) { return {error.code(), error.message(), error.errnum()}; }
    static Result<Error> from(Plain plain)
    {
        return Error(plain.code, std::move(plain.message), plain.errnum);
    }
};

} // namespace paddock::codec
