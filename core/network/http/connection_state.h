#pragma once

#include "core/network/http/buffered_socket.h"
#include "core/network/http/decision.h"
#include "core/network/http/interceptor.h"
#include "core/network/http/rate_meter.h"
#include "core/network/http/tls.h"

namespace paddock::http {

/// What the connections of one sandbox share. Only its gate thread uses it.
struct Shared {
    std::shared_ptr<const Plan> plan;
    Observer observer;
    Tls tls;
    RateMeter rates;
    std::size_t asking = 0;
    std::uint64_t tokens = 0; ///< Counted in this run.
};

/// What the requests on one connection share.
struct ConnectionState {
    asio::io_context& io;
    std::shared_ptr<Shared> shared;
    gate::Handover handover;
    Destination destination;
    std::shared_ptr<BufferedSocket> client;
    std::shared_ptr<BufferedSocket>
        server;                 ///< Null until a request needs it, and after the server has hung up.
    std::function<void()> wake; ///< Has the connection go on, a moment later.

    /// With all that is known before a request.
    RequestEvent newEvent() const
    {
        return {handover.connection, destination.host.text(), destination.port, destination.tls,
                handover.pid,        handover.process};
    }
};

} // namespace paddock::http
