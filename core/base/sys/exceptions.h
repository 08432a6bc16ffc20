#pragma once

#include "core/base/sys/result.h"

#include <type_traits>

/// Paddock throws nothing, but libraries do, and so does a failed allocation. Each thread and each callback
/// of the main loop turns that into an Error, so that it ends one call or one sandbox.
namespace paddock::sys {

/// Call it in a `catch` block. It also writes the error to standard error, which is the daemon's log.
Error caughtError();

namespace detail {
template <typename T>
struct AsResult {
    using Type = Result<T>;
};
template <typename T>
struct AsResult<Result<T>> {
    using Type = Result<T>;
};
} // namespace detail

/// What `work` returns, as a Result if it is not one.
template <typename Work, typename... Arguments>
using ResultOf = typename detail::AsResult<std::invoke_result_t<Work, Arguments...>>::Type;

template <typename Work>
ResultOf<Work&> catching(Work&& work)
{
    try {
        if constexpr (std::is_void_v<std::invoke_result_t<Work&>>) {
            work();
            return {};
        } else {
            return work();
        }
    } catch (...) {
        return fail(caughtError());
    }
}

} // namespace paddock::sys
