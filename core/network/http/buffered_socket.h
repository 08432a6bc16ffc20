#pragma once

#include "core/base/sys/fd.h"
#include "core/network/gate/http_message.h"
#include "core/network/gate/sockets.h"
#include "core/network/http/certificates.h"

#include <functional>

namespace paddock::http {

namespace asio = boost::asio;

/// A socket, with or without TLS, behind two bounded buffers. It never blocks. The thread must block SIGPIPE.
class BufferedSocket : public std::enable_shared_from_this<BufferedSocket> {
public:
    BufferedSocket(asio::io_context& io, sys::UniqueFd socket);

    /// Before any move(). Nothing is read or written until the handshake has succeeded.
    void useTls(Owned<SSL> session);
    /// The first byte that has come, left unread, or 0 at the end.
    std::optional<char> peek();

    /// Shakes hands, writes and reads as far as it can, and says whether anything changed.
    bool move();
    /// Calls `ready` when a move() that stalled could go on.
    void await(const std::function<void()>& ready);

    /// Passes the end on, once `output` has gone.
    void endOutput() { m_ending = true; }
    /// With `reset`, the peer sees an error, and not the end of a complete stream.
    void close(bool reset);

    bool isReady() const { return !m_shaking; }
    /// Whether to add to `output`. What is added after the peer has gone is dropped.
    bool hasRoom() const { return output.size() < largestHead; }
    /// Nothing more will come into `input`.
    bool inputEnded() const { return m_inputEnded; }
    bool outputEnded() const { return m_outputEnded; }
    const std::optional<std::string>& failure() const { return m_failure; }
    std::uint64_t bytesRead() const { return m_read; }
    std::uint64_t bytesWritten() const { return m_written; }

    std::string input;
    std::string output;

private:
    enum class Step { Moved, Stalled, Ended };
    struct Wait {
        bool needed = false;
        bool armed = false;
    };

    bool shakeHands();
    bool write();
    bool read();
    Step stepOf(long returned, Wait& plainWait);
    void arm(Wait& wait, gate::Watched::wait_type type, const std::function<void()>& ready);

    gate::Watched m_socket;
    Owned<SSL> m_session;
    Wait m_readable;
    Wait m_writable;
    bool m_shaking = false;
    bool m_ending = false;
    bool m_inputEnded = false;
    bool m_outputEnded = false;
    std::optional<std::string> m_failure;
    std::uint64_t m_read = 0;
    std::uint64_t m_written = 0;
};

} // namespace paddock::http
