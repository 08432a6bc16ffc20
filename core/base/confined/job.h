#pragma once

#include "core/base/sys/codec.h"

#include <algorithm>
#include <concepts>

/// Having a process that can reach nothing read what a sandbox wrote. See docs/internals/workers.md.
namespace paddock::confined {

/// A pure function: a plain struct of its arguments. admits() checks all that a caller relies on in a reply,
/// which is as hostile as the input. A daemon can meet the worker of a later release, so a job whose members
/// or meaning change takes a new name.
template <typename T>
concept Job = requires(const T& job, const typename T::Reply& reply) {
    { T::name } -> std::convertible_to<std::string_view>;
    { job.admits(reply) } -> std::same_as<bool>;
};

/// Each message follows its length. A request is the job's name, a NUL and the job; a reply is a Result.
using Length = std::uint32_t;
constexpr std::size_t largestRequest = 1200 << 20;
/// The exit status of a worker that has read nothing.
constexpr int cannotConfine = 3;

template <Job J>
std::string requestFor(const J& job)
{
    auto request = std::string(J::name) + '\0';
    codec::put(request, job);
    return request;
}

template <Job J>
constexpr std::size_t largestReply(std::size_t requestSize)
{
    if constexpr (requires { J::largestReply; })
        return J::largestReply;
    else
        return std::min<std::size_t>((1 << 20) + 80 * requestSize, 768 << 20);
}

/// The worker's words, cut short and safe to show.
Error complaintFrom(const Error& said);

template <Job J>
Result<typename J::Reply> readReply(const J& job, std::string_view bytes)
{
    auto reply = codec::decode<Result<typename J::Reply>>(bytes);
    if (reply && !*reply)
        return fail(complaintFrom(reply->error()));
    if (!reply || !job.admits(**reply))
        return fail(Error::Code::Protocol, "gave an answer that cannot be right");
    return std::move(*reply);
}

} // namespace paddock::confined
