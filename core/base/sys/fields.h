#pragma once

#include <tuple>
#include <utility>

/// The members of a plain struct, without a list of them that could go stale.
namespace paddock::sys {

namespace detail {

struct AnyField {
    template <typename T>
    operator T() const; // NOLINT(google-explicit-constructor)
};

constexpr std::size_t mostFields = 22;

/// From the top, since a member that has no default makes a shorter list fail too.
template <typename T, std::size_t Count = mostFields + 1>
consteval std::size_t countFields()
{
    constexpr bool fits = []<std::size_t... At>(std::index_sequence<At...>) {
        return requires { T{(void(At), AnyField{})...}; };
    }(std::make_index_sequence<Count>());
    if constexpr (fits)
        return Count;
    else
        return countFields<T, Count - 1>();
}

} // namespace detail

// NOLINTBEGIN(bugprone-macro-parentheses): the names are being declared.
#define PADDOCK_FIELDS(number, ...)                                                                          \
    else if constexpr (count == (number))                                                                    \
    {                                                                                                        \
        auto& [__VA_ARGS__] = value;                                                                         \
        return std::tie(__VA_ARGS__);                                                                        \
    }
// NOLINTEND(bugprone-macro-parentheses)

/// A tuple of references, in the order of declaration. `T` is an aggregate with no base and no C array.
template <typename T>
auto fieldsOf(T& value)
{
    constexpr std::size_t count = detail::countFields<std::remove_const_t<T>>();
    static_assert(count <= detail::mostFields, "split the struct");
    if constexpr (count == 0)
        return std::tie();
    PADDOCK_FIELDS(1, a)
    PADDOCK_FIELDS(2, a, b)
    PADDOCK_FIELDS(3, a, b, c)
    PADDOCK_FIELDS(4, a, b, c, d)
    PADDOCK_FIELDS(5, a, b, c, d, e)
    PADDOCK_FIELDS(6, a, b, c, d, e, f)
    PADDOCK_FIELDS(7, a, b, c, d, e, f, g)
    PADDOCK_FIELDS(8, a, b, c, d, e, f, g, h)
    PADDOCK_FIELDS(9, a, b, c, d, e, f, g, h, i)
    PADDOCK_FIELDS(10, a, b, c, d, e, f, g, h, i, j)
    PADDOCK_FIELDS(11, a, b, c, d, e, f, g, h, i, j, k)
    PADDOCK_FIELDS(12, a, b, c, d, e, f, g, h, i, j, k, l)
    PADDOCK_FIELDS(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
    PADDOCK_FIELDS(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
    PADDOCK_FIELDS(15, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
    PADDOCK_FIELDS(16, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
    PADDOCK_FIELDS(17, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q)
    PADDOCK_FIELDS(18, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r)
    PADDOCK_FIELDS(19, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s)
    PADDOCK_FIELDS(20, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t)
    PADDOCK_FIELDS(21, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u)
    PADDOCK_FIELDS(22, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v)
}

#undef PADDOCK_FIELDS

} // namespace paddock::sys
