#pragma once

#include "core/base/sys/fd.h"
#include "core/network/gate/sockets.h"

#include <functional>

namespace paddock::gate {

/// What the relays of one sandbox move bytes with. A relay has a pipe only while bytes are in it, and
/// copies through the one buffer when all pipes are taken. So memory does not grow with connections.
class RelayBuffers {
public:
    static constexpr std::size_t pipeSize = 256 << 10;

    std::optional<sys::Pipe> takePipe();
    /// A pipe that is not `empty` is closed.
    void giveBack(sys::Pipe pipe, bool empty);
    std::vector<char>& buffer();

private:
    std::vector<sys::Pipe> m_idle;
    std::size_t m_taken = 0;
    std::vector<char> m_buffer;
};

/// Carries bytes both ways between two non-blocking sockets without looking at them. The end of one
/// direction is passed on as a half-close, and a failure as a reset. The thread must block SIGPIPE.
class Relay : public std::enable_shared_from_this<Relay> {
public:
    /// Gets what went wrong, if anything did.
    using Done = std::function<void(std::optional<std::string>)>;

    Relay(Socket client, Socket server, RelayBuffers& buffers, Done done);

    /// Gets all that the client has sent, and returns whether that may pass, or false to wait for more.
    using FirstBytesCheck = std::function<Result<bool>(std::string_view)>;
    /// Before start(). The server's bytes are not held up. An error ends the relay.
    void checkWith(FirstBytesCheck firstBytesCheck) { m_firstBytesCheck = std::move(firstBytesCheck); }

    /// Calls `done` once, possibly before it returns, unless abort() comes first.
    void start();
    /// Resets both sockets, if they are still open.
    void abort();

    std::uint64_t sent() const { return m_up.moved; }
    std::uint64_t received() const { return m_down.moved; }

private:
    struct Direction {
        Socket& from;
        Socket& to;
        std::optional<sys::Pipe> pipe;
        std::size_t inPipe = 0;
        std::uint64_t moved = 0;
        bool ended = false;
    };
    enum class Step { Moved, NeedsInput, NeedsRoom, Ended, ReadFailed, WriteFailed };

    void peekAndCheck(long seenBefore);
    void pump(Direction& direction);
    Step step(Direction& direction, bool first);
    Step copy(Direction& direction);
    Step stalled(Step waiting, Step failed);
    void returnPipe(Direction& direction);
    void passOnEnd(Direction& direction);
    void breakOff(Socket& failed);
    void deliverRest(int number, std::uint64_t deliveredBefore, int idleChecks);
    void finish(std::optional<std::string> error);

    Socket m_client;
    Socket m_server;
    RelayBuffers& m_buffers;
    Done m_done;
    FirstBytesCheck m_firstBytesCheck;
    asio::steady_timer m_restTimer;
    Direction m_up{m_client, m_server};
    Direction m_down{m_server, m_client};
    int m_errno = 0; ///< Why the last step stalled.
    bool m_broken = false;
};

} // namespace paddock::gate
