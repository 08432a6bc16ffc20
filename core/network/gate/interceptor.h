#pragma once

#include "core/base/sys/fd.h"
#include "core/policy/model/host.h"

#include <functional>
#include <memory>

namespace boost::asio {
class io_context;
}

/// How the gate hands a connection to something that reads it. Everything here runs on the gate's thread.
namespace paddock::gate {

/// An allowed connection, of which nothing has been read, and for which no server has been dialled.
struct Handover {
    using OnServer = std::function<void(Result<sys::UniqueFd>)>;

    std::uint64_t connection = 0;
    policy::Host host;
    std::uint16_t port = 0;
    std::optional<int> pid;
    std::string process;

    /// Resolves, checks the address and dials, as for any connection; one call at a time. The socket is
    /// non-blocking. A denial is Code::Untrusted, with its rule as the message.
    std::function<void(OnServer)> dial;
    /// Ends the connection, with what went wrong, if anything did.
    std::function<void(std::optional<std::string>)> done;
};

/// What has taken a connection over.
class InterceptedConnection {
public:
    virtual ~InterceptedConnection() = default;

    /// The rules may have changed. It must not call the Handover before it returns.
    virtual void review() = 0;
    /// Closes what is still open. The Handover is not called again.
    virtual void abort() = 0;
    virtual std::uint64_t sent() const = 0;
    virtual std::uint64_t received() const = 0;
};

class Interceptor {
public:
    struct Interest {
        bool wanted = false;
        /// If not empty, each request is decided by itself, so only a deny rule stops the connection. This
        /// is then its rule, in words.
        std::string opening;
        /// It is wanted only if the client speaks HTTP or TLS.
        bool onlyWeb = false;
    };

    virtual ~Interceptor() = default;

    virtual Interest interestIn(const policy::Host& host, std::uint16_t port) const = 0;
    /// Whether it wants the host on any port.
    virtual bool knows(const policy::Host& host) const = 0;
    /// `client` is non-blocking. It must not call the Handover before it returns.
    virtual std::shared_ptr<InterceptedConnection> take(boost::asio::io_context& io, sys::UniqueFd client,
                                                        Handover handover) = 0;
};

} // namespace paddock::gate
