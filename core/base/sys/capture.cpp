#include "core/base/sys/cancellation.h"
#include "core/base/sys/process.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <poll.h>
#include <unistd.h>

namespace paddock::sys {
namespace {

/// Gives a session's programs a moment to tidy up, as git does with its lock files. The leader is not reaped
/// here, so its number still names the group.
void endSession(const Child& leader)
{
    constexpr int graceMs = 1000;
    ::kill(-leader.pid(), SIGTERM);
    waitFor(leader.pidFd(), POLLIN, graceMs);
    ::kill(-leader.pid(), SIGKILL);
}

} // namespace

Result<Captured> capture(SpawnOptions options, int timeoutMs, std::size_t limit)
{
    using Clock = std::chrono::steady_clock;
    const auto deadline = Clock::now() + std::chrono::milliseconds(timeoutMs);
    TRY(checkCancelled());
    auto pipe = TRY(makePipe());
    options.fds.resize(std::max<std::size_t>(options.fds.size(), 3), -1);
    options.fds[1] = pipe.write.get();
    auto child = TRY(spawn(options));
    pipe.write.reset();

    // The child's end decides, not the pipe's, which something that it started may hold open.
    Captured captured;
    std::array<pollfd, 2> watched{{{pipe.read.get(), POLLIN, 0}, {child.pidFd(), POLLIN, 0}}};
    const auto giveUp = [&](Error error) {
        if (options.newSession)
            endSession(child);
        return fail(std::move(error));
    };
    for (;;) {
        if (const auto wanted = checkCancelled(); !wanted)
            return giveUp(wanted.error());
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
        if (left <= 0)
            return giveUp({Error::Code::Limit, options.argv[0] + " did not finish in time"});
        const int waitMs = static_cast<int>(std::min<std::int64_t>(left, cancellationPollMs));
        const int ready = retry([&] { return ::poll(watched.data(), 2, waitMs); });
        TRY(check(ready, "waiting for", options.argv[0]));
        if (ready == 0)
            continue;
        if (!watched[0].revents)
            break;
        std::array<char, 16384> buffer;
        const auto count = retry([&] { return ::read(pipe.read.get(), buffer.data(), buffer.size()); });
        if (count <= 0)
            watched[0].fd = -1;
        else if (captured.output.append(buffer.data(), count).size() > limit)
            return giveUp({Error::Code::Limit, options.argv[0] + " printed too much"});
    }
    captured.status = child.wait().value_or(0);
    return captured;
}

} // namespace paddock::sys
