#include "core/network/gate/relay.h"

#include <fcntl.h>
#include <linux/sockios.h>
#include <poll.h>
#include <sys/ioctl.h>

namespace paddock::gate {
namespace {

/// Pipes count against a small allowance for each user, past which all their new pipes shrink.
constexpr std::size_t maxPipes = 4;
constexpr std::size_t copyBufferSize = 64 << 10;
/// After this many steps, the sandbox's other connections get a turn.
constexpr int stepsPerTurn = 8;
constexpr auto restCheckInterval = std::chrono::milliseconds(20);
constexpr auto restPatience = std::chrono::seconds(30);

} // namespace

std::optional<sys::Pipe> RelayBuffers::takePipe()
{
    if (m_idle.empty()) {
        if (m_taken == maxPipes)
            return std::nullopt;
        auto made = sys::makePipe();
        if (!made)
            return std::nullopt;
        ::fcntl(made->write.get(), F_SETPIPE_SZ, pipeSize);
        m_idle.push_back(std::move(*made));
    }
    sys::Pipe pipe = std::move(m_idle.back());
    m_idle.pop_back();
    ++m_taken;
    return pipe;
}

void RelayBuffers::giveBack(sys::Pipe pipe, bool empty)
{
    --m_taken;
    if (empty)
        m_idle.push_back(std::move(pipe));
}

std::vector<char>& RelayBuffers::buffer()
{
    m_buffer.resize(copyBufferSize);
    return m_buffer;
}

Relay::Relay(Socket client, Socket server, RelayBuffers& buffers, Done done)
    : m_client(std::move(client)), m_server(std::move(server)), m_buffers(buffers), m_done(std::move(done)),
      m_restTimer(m_client.get_executor())
{}

void Relay::start()
{
    const auto self = shared_from_this();
    m_firstBytesCheck ? peekAndCheck(0) : pump(m_up);
    pump(m_down);
}

// Only peeks, and has the kernel wake it when there is more than it has seen.
void Relay::peekAndCheck(long seenBefore)
{
    if (!m_done || m_broken)
        return;
    const int client = m_client.native_handle();
    auto& buffer = m_buffers.buffer();
    const long seen = ::recv(client, buffer.data(), buffer.size(), MSG_PEEK);
    bool passes = seen == 0 || (seen < 0 && errno != EAGAIN);
    if (seen < 0 && passes) {
        m_errno = errno;
        return breakOff(m_client);
    }
    if (seen > 0) {
        const auto verdict = m_firstBytesCheck({buffer.data(), static_cast<std::size_t>(seen)});
        if (!verdict)
            return finish(verdict.error().message());
        passes = *verdict || sys::waitFor(client, POLLRDHUP, 0);
        if (!passes && seen == seenBefore)
            return finish("its first message is too large to check");
    }
    const int awaited = passes || seen < 0 ? 1 : static_cast<int>(seen) + 1;
    if (awaited > 1 || seenBefore > 0)
        ::setsockopt(client, SOL_SOCKET, SO_RCVLOWAT, &awaited, sizeof awaited);
    if (passes)
        return pump(m_up);
    m_client.async_wait(Socket::wait_read,
                        [this, self = shared_from_this(), seen](const ErrorCode&) { peekAndCheck(seen); });
}

void Relay::abort()
{
    m_done = nullptr;
    returnPipe(m_up);
    returnPipe(m_down);
    resetAndClose(m_client);
    resetAndClose(m_server);
}

void Relay::pump(Direction& direction)
{
    if (!m_done || m_broken)
        return;
    Step last = Step::Moved;
    for (int count = 0; count < stepsPerTurn && last == Step::Moved; ++count)
        last = step(direction, count == 0);
    if (direction.inPipe == 0)
        returnPipe(direction);

    auto again = [this, self = shared_from_this(), &direction](const ErrorCode& = {}) { pump(direction); };
    switch (last) {
    case Step::Moved:
        return asio::post(m_client.get_executor(), std::move(again));
    case Step::NeedsInput:
        return direction.from.async_wait(Socket::wait_read, std::move(again));
    case Step::NeedsRoom:
        return direction.to.async_wait(Socket::wait_write, std::move(again));
    case Step::Ended:
        return passOnEnd(direction);
    case Step::ReadFailed:
        return breakOff(direction.from);
    case Step::WriteFailed:
        return breakOff(direction.to);
    }
}

Relay::Step Relay::step(Direction& direction, bool first)
{
    if (direction.inPipe == 0) {
        if (!direction.pipe)
            direction.pipe = m_buffers.takePipe();
        if (!direction.pipe)
            return copy(direction);
        const auto taken = ::splice(direction.from.native_handle(), nullptr, direction.pipe->write.get(),
                                    nullptr, RelayBuffers::pipeSize, SPLICE_F_NONBLOCK);
        // splice cannot pass TCP's urgent mark, and there reports the end, or nothing to read on a socket
        // that polls as readable. recv tells the truth.
        if (taken == 0 || (taken < 0 && errno == EAGAIN && first))
            return copy(direction);
        if (taken < 0)
            return stalled(Step::NeedsInput, Step::ReadFailed);
        direction.inPipe = taken;
    }
    const auto given = ::splice(direction.pipe->read.get(), nullptr, direction.to.native_handle(), nullptr,
                                direction.inPipe, SPLICE_F_NONBLOCK);
    if (given < 0)
        return stalled(Step::NeedsRoom, Step::WriteFailed);
    direction.inPipe -= given;
    direction.moved += given;
    return Step::Moved;
}

// Peeks, and then takes only what the other side accepted, so that nothing has to be kept.
Relay::Step Relay::copy(Direction& direction)
{
    auto& buffer = m_buffers.buffer();
    const auto seen = ::recv(direction.from.native_handle(), buffer.data(), buffer.size(), MSG_PEEK);
    if (seen <= 0)
        return seen == 0 ? Step::Ended : stalled(Step::NeedsInput, Step::ReadFailed);
    const auto given = ::send(direction.to.native_handle(), buffer.data(), seen, MSG_NOSIGNAL);
    if (given < 0)
        return stalled(Step::NeedsRoom, Step::WriteFailed);
    direction.moved += given;
    for (auto left = given; left > 0;) {
        const auto dropped = ::recv(direction.from.native_handle(), buffer.data(), left, MSG_TRUNC);
        if (dropped <= 0)
            return stalled(Step::ReadFailed, Step::ReadFailed);
        left -= dropped;
    }
    return Step::Moved;
}

Relay::Step Relay::stalled(Step waiting, Step failed)
{
    m_errno = errno;
    return m_errno == EAGAIN || m_errno == EINTR ? waiting : failed;
}

void Relay::returnPipe(Direction& direction)
{
    if (auto pipe = std::exchange(direction.pipe, std::nullopt))
        m_buffers.giveBack(std::move(*pipe), direction.inPipe == 0);
}

void Relay::passOnEnd(Direction& direction)
{
    direction.ended = true;
    if (m_up.ended && m_down.ended) {
        ErrorCode ignored;
        m_client.close(ignored);
        m_server.close(ignored);
        return finish(std::nullopt);
    }
    ::shutdown(direction.to.native_handle(), SHUT_WR);
    // Nothing reads this socket any more, so only this notices if its peer goes away for good.
    direction.from.async_wait(Socket::wait_error,
                              [this, self = shared_from_this(), &direction](const ErrorCode&) {
                                  if (m_done) {
                                      m_errno = EPIPE;
                                      breakOff(direction.from);
                                  }
                              });
}

void Relay::breakOff(Socket& failed)
{
    if (std::exchange(m_broken, true))
        return;
    // Programs routinely close before the server's last bytes, such as TLS's goodbye. That is no fault.
    const int number = m_errno;
    if (&failed == &m_client && (number == EPIPE || number == ECONNRESET))
        return finish(std::nullopt);
    if (&failed == &m_client)
        return finish(Error::system(number, "the connection broke").message());
    deliverRest(number, 0, 0);
}

// The server has gone, but what it sent before is still owed to the client: the reason for hanging up,
// or the rest of a download that is read slowly. A reset now would throw that away. No event tells when a
// send queue has emptied, hence the timer.
void Relay::deliverRest(int number, std::uint64_t deliveredBefore, int idleChecks)
{
    Step last = Step::Moved;
    for (int count = 0; count < stepsPerTurn && last == Step::Moved; ++count)
        last = step(m_down, false);
    // EPIPE means that the server had ended its stream properly, and only refused to hear more.
    if (last == Step::Ended && number == EPIPE)
        ::shutdown(m_client.native_handle(), SHUT_WR);

    int unsent = 0;
    ::ioctl(m_client.native_handle(), SIOCOUTQNSD, &unsent);
    const std::uint64_t delivered = m_down.moved - unsent;
    idleChecks = delivered == deliveredBefore ? idleChecks + 1 : 0;
    ErrorCode clientGone;
    m_client.remote_endpoint(clientGone);
    const bool more = unsent > 0 || last == Step::Moved || last == Step::NeedsRoom;
    if (!more || clientGone || idleChecks * restCheckInterval > restPatience)
        return finish(number == EPIPE
                          ? std::nullopt
                          : std::optional(Error::system(number, "the connection broke").message()));

    m_restTimer.expires_after(restCheckInterval);
    m_restTimer.async_wait(
        [this, self = shared_from_this(), number, delivered, idleChecks](const ErrorCode&) {
            if (m_done)
                deliverRest(number, delivered, idleChecks);
        });
}

void Relay::finish(std::optional<std::string> error)
{
    const Done done = std::move(m_done);
    abort();
    done(std::move(error));
}

} // namespace paddock::gate
