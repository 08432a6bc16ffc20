#include "core/base/confined/worker.h"

#include "core/base/sys/cancellation.h"
#include "core/base/sys/sockets.h"

#include <cerrno>
#include <chrono>
#include <poll.h>

namespace paddock::confined {
namespace {

using Clock = std::chrono::steady_clock;

std::string& programFolder()
{
    static std::string folder;
    return folder;
}

Clock::duration patienceFor(std::size_t requestSize)
{
    return std::chrono::seconds(60 + 2 * (requestSize >> 20));
}

/// One job's use of the socket. Code::State says that the worker has closed it.
struct Conversation {
    int socket;
    Clock::time_point deadline;

    Result<> await(short events) const
    {
        for (;;) {
            TRY(sys::checkCancelled());
            if (Clock::now() > deadline)
                return fail(Error::Code::Limit, "did not finish in time");
            if (sys::waitFor(socket, events, sys::cancellationPollMs))
                return {};
        }
    }

    Result<> send(std::string_view bytes) const
    {
        while (!bytes.empty()) {
            const auto count = ::send(socket, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
            if (count >= 0)
                bytes.remove_prefix(count);
            else if (errno == EAGAIN || errno == EINTR)
                TRY(await(POLLOUT));
            else
                return fail(Error::Code::State, "ended");
        }
        return {};
    }

    /// Takes memory as the bytes come, not as they are announced.
    Result<std::string> receive(std::size_t size) const
    {
        constexpr std::size_t largestStep = 1 << 20;
        std::string bytes;
        for (std::size_t filled = 0; filled < size;) {
            if (filled == bytes.size())
                bytes.resize(std::min(size, filled + largestStep));
            const auto count = ::recv(socket, bytes.data() + filled, bytes.size() - filled, MSG_DONTWAIT);
            if (count > 0)
                filled += count;
            else if (count < 0 && (errno == EAGAIN || errno == EINTR))
                TRY(await(POLLIN));
            else
                return fail(Error::Code::State, "ended");
        }
        return bytes;
    }

    Result<std::string> hold(std::string_view request, std::size_t limit) const
    {
        // In one piece where that is cheap, so that the worker wakes once.
        constexpr std::size_t largestCopied = 64 << 10;
        TRY(send(
            codec::encode(static_cast<Length>(request.size())).append(request.substr(0, largestCopied))));
        TRY(send(request.substr(std::min(request.size(), largestCopied))));
        const auto size = TRY(codec::decode<Length>(TRY(receive(sizeof(Length)))));
        if (size > limit)
            return fail(Error::Code::Limit, "gave too long an answer");
        return receive(size);
    }
};

} // namespace

void findProgramsIn(std::string folder)
{
    programFolder() = std::move(folder);
}

Result<> Worker::answered() const
{
    return m_failure ? fail(*m_failure) : Result<>();
}

Result<> Worker::start()
{
    const auto path =
        programFolder().empty() ? TRY(sys::siblingProgram(m_program)) : programFolder() + '/' + m_program;
    auto sockets = TRY(sys::makeSocketPair());
    m_process = TRY(sys::spawn({.argv = {path}, .fds = {sockets.second.get()}, .newSession = true}));
    m_socket = std::move(sockets.first);
    return {};
}

Error Worker::giveUp(const std::string& why)
{
    m_process = {};
    m_socket.reset();
    return m_failure.emplace(Error::Code::System,
                             m_program + ", which reads a sandbox's files, " + why + "; try again", EIO);
}

Result<std::string> Worker::exchange(std::string_view request, std::size_t limit)
{
    TRY(sys::checkCancelled());
    TRY(answered());
    if (request.size() > largestRequest)
        return fail(giveUp("cannot take so much at once"));
    if (const auto started = m_process ? Result<>() : start(); !started)
        return fail(giveUp("did not start (" + started.error().message() + ")"));

    auto reply =
        Conversation{m_socket.get(), Clock::now() + patienceFor(request.size())}.hold(request, limit);
    if (reply)
        return reply;
    if (reply.error().code() == Error::Code::Cancelled) {
        m_process = {};
        return reply;
    }
    constexpr int endingMs = 1000;
    const auto status = reply.error().code() == Error::Code::State ? m_process.wait(endingMs) : std::nullopt;
    if (status == cannotConfine)
        return fail(giveUp("could not confine itself with seccomp"));
    return fail(giveUp(reply.error().message() + (status ? " with status " + std::to_string(*status) : "")));
}

} // namespace paddock::confined
