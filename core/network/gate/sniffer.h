#pragma once

#include "core/network/gate/first_bytes.h"
#include "core/network/gate/relay.h"

namespace paddock::gate {

/// Finds out what a client speaks, and takes none of its bytes.
class Sniffer : public std::enable_shared_from_this<Sniffer> {
public:
    using Done = std::function<void(Protocol)>;

    /// The sockets must stay until it is done or cancelled. It gives Protocol::Unknown if the client has said
    /// nothing by the time that `server` speaks or, with no server, after a moment.
    Sniffer(asio::io_context& io, RelayBuffers& buffers, Socket& client, Socket* server, Done done);

    void start();
    /// `done` is not called afterwards.
    void cancel();

private:
    void look();
    void finish(Protocol protocol);

    RelayBuffers& m_buffers;
    Socket& m_client;
    Socket* m_server;
    Done m_done;
    asio::steady_timer m_timer;
    long m_seen = 0;
};

} // namespace paddock::gate
