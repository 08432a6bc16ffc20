#pragma once

#include <array>
#include <expected>
#include <string>
#include <string_view>
#include <utility>

namespace paddock {

/// Why something failed: a code for programs, and one sentence for the user that names the cause
/// and, where there is one, the fix.
class Error {
public:
    enum class Code {
        System,      ///< A system call or library failed; see errnum().
        Invalid,     ///< The caller's input is wrong.
        NotFound,    ///< The named thing does not exist.
        Exists,      ///< The name is taken.
        Conflict,    ///< Going on would lose work, so nothing was written.
        State,       ///< Not possible in the present state.
        Limit,       ///< Input is past a stated limit.
        Unsupported, ///< This host lacks a feature.
        Untrusted,   ///< The project's policy file has not been trusted.
        Protocol,    ///< A peer sent something malformed or out of order.
        Cancelled,
    };

    Error(Code code, std::string message, int errnum = 0)
        : m_code(code), m_errnum(errnum), m_message(std::move(message))
    {}

    /// "<operation> <object>: <strerror>".
    static Error system(int errnum, std::string_view operation, std::string_view object = {});

    /// The same error with "<operation> <object>: " put in front.
    [[nodiscard]] Error during(std::string_view operation, std::string_view object = {}) const;

    Code code() const { return m_code; }
    /// The errno behind the error, or 0.
    int errnum() const { return m_errnum; }
    const std::string& message() const { return m_message; }

private:
    Code m_code;
    int m_errnum;
    std::string m_message;
};

constexpr auto namesOf(Error::Code)
{
    return std::array{"system", "invalid",     "not-found", "exists",   "conflict", "state",
                      "limit",  "unsupported", "untrusted", "protocol", "cancelled"};
}

/// The code's name in the API, such as "not-found".
std::string_view codeName(Error::Code code);
/// The reverse; an unknown name is Code::System.
Error::Code codeFromName(std::string_view name);

/// A value or an Error. It is a class, not an alias, because only a class can be [[nodiscard]].
template <typename T = void>
class [[nodiscard]] Result : public std::expected<T, Error> {
public:
    using std::expected<T, Error>::expected;
};

inline std::unexpected<Error> fail(Error error)
{
    return std::unexpected(std::move(error));
}

inline std::unexpected<Error> fail(Error::Code code, std::string message)
{
    return std::unexpected(Error(code, std::move(message)));
}

/// Fails with the current errno. Pass only arguments that cannot change errno while being built.
std::unexpected<Error> failErrno(std::string_view operation, std::string_view object = {});

/// Turns the return value of a system call that yields nothing but success into a Result.
Result<> check(long returned, std::string_view operation, std::string_view object = {});

/// Drops a result on purpose, where failure changes nothing, as in best-effort clean-up.
template <typename T>
void ignore(const Result<T>& /*result*/)
{}

namespace detail {
template <typename T>
T take(Result<T>&& result)
{
    return std::move(*result);
}
inline void take(Result<>&& /*result*/) {}
} // namespace detail

} // namespace paddock

// NOLINTBEGIN(bugprone-macro-parentheses): the name is being declared.
#define PADDOCK_TRY_AS(name, ...)                                                                            \
    ({                                                                                                       \
        auto name = (__VA_ARGS__);                                                                           \
        if (!name)                                                                                           \
            return ::paddock::fail(std::move(name.error()));                                                 \
        ::paddock::detail::take(std::move(name));                                                            \
    })
// NOLINTEND(bugprone-macro-parentheses)
#define PADDOCK_JOIN_TOKENS(a, b) a##b
#define PADDOCK_JOIN(a, b) PADDOCK_JOIN_TOKENS(a, b)

/// Yields the value of a Result, or returns its error from the enclosing function. Do not use it
/// inside a braced initialiser: GCC 12 then leaks the members that were already built.
#define TRY(...) PADDOCK_TRY_AS(PADDOCK_JOIN(tried, __COUNTER__), __VA_ARGS__)
