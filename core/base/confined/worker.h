#pragma once

#include "core/base/confined/job.h"
#include "core/base/sys/process.h"

namespace paddock::confined {

/// One worker process, for one operation on one sandbox. It starts with the first job, and ends with this
/// object or with the thread that gave that job. Not thread-safe.
class Worker {
public:
    explicit Worker(std::string program = "paddock-worker") : m_program(std::move(program)) {}

    /// Blocks. Code::Cancelled follows the thread's cancellation. Any other error is Code::System with EIO,
    /// says nothing about the input, and is the answer to every later job too.
    template <Job J>
    Result<typename J::Reply> ask(const J& job)
    {
        const auto request = requestFor(job);
        auto reply = readReply(job, TRY(exchange(request, largestReply<J>(request.size()))));
        if (!reply)
            return fail(giveUp(reply.error().message()));
        return reply;
    }

    /// Fails if any job has, for callers that went on without its answer.
    Result<> answered() const;

private:
    Result<std::string> exchange(std::string_view request, std::size_t limit);
    Result<> start();
    Error giveUp(const std::string& why);

    std::string m_program;
    sys::UniqueFd m_socket;
    sys::Child m_process;
    std::optional<Error> m_failure;
};

/// For a program that is not installed beside the workers. Call it before any thread exists.
void findProgramsIn(std::string folder);

} // namespace paddock::confined
