#pragma once

#include "core/base/sys/fd.h"
#include "core/network/gate/sockets.h"

#include <functional>

namespace paddock::gate {

/// Accepts connections on a listening socket, as non-blocking sockets that are close-on-exec from their
/// first moment, which Asio's own acceptor does not do. It must outlive the running of `io`.
class Listener {
public:
    Listener(asio::io_context& io, sys::UniqueFd socket, std::function<void(Socket)> accepted);

    /// Stops for good. It may be destroyed once the handlers that are queued by then have run.
    void close();
    int socket() { return m_socket.native_handle(); }

private:
    void wait();
    void acceptOne();

    asio::io_context& m_io;
    Watched m_socket;
    asio::ip::tcp m_protocol;
    asio::steady_timer m_retry;
    std::function<void(Socket)> m_accepted;
    bool m_waiting = false;
};

} // namespace paddock::gate
