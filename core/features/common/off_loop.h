#pragma once

#include "core/api/types/context.h"
#include "core/features/common/context.h"

/// A project may lie on a mount that hangs, and the main loop serves every terminal. So a handler touches a
/// project's files only in `work`, which runs on a worker with values of its own.
namespace paddock::features {

/// Answers with what `work` gives.
template <typename Reply, typename Work>
Result<> answerOffLoop(Context& context, const rpc::Awaiting<Reply>& call, Work work)
{
    context.services.workers.run(std::move(work), [call](const Result<Reply>& reply) { call.answer(reply); });
    return {};
}

namespace detail {
template <typename Then, typename T>
Result<> goOn(const Then& then, Result<T> read)
{
    if (!read)
        return fail(read.error());
    if constexpr (std::is_void_v<T>)
        return then();
    else
        return then(std::move(*read));
}
} // namespace detail

/// Goes on with `Result<> then(value)` on the main loop. An error of either is the answer.
template <typename Work, typename Then>
Result<> readOffLoop(Context& context, const rpc::Call& call, Work work, Then then)
{
    context.services.workers.run(std::move(work), [call, then = std::move(then)](sys::ResultOf<Work&> read) {
        const auto begun = sys::catching([&] { return detail::goOn(then, std::move(read)); });
        if (!begun)
            call.fail(begun.error());
    });
    return {};
}

/// The project of the caller's folder. It is for a worker.
Result<std::string> findProjectOf(const api::Context& caller);

} // namespace paddock::features
