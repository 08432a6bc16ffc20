#pragma once

#include "core/network/gate/lookups.h"

#include <deque>
#include <list>

namespace paddock::gate {

/// Connects to the first of some addresses that answers. One that is slow gets company from the next,
/// of the other family if possible, so that broken IPv6 costs a quarter of a second (RFC 8305).
class Dialer : public std::enable_shared_from_this<Dialer> {
public:
    struct Connected {
        Socket socket; ///< Non-blocking.
        policy::Address address;
    };
    using Done = std::function<void(Result<Connected>)>;

    using Connect = std::function<int(int socket, const sockaddr* address, socklen_t size)>;

    /// For all the dialers of `io`; see Options::connect.
    static void connectWith(asio::io_context& io, Connect connect);

    Dialer(asio::io_context& io, const Addresses& addresses, std::uint16_t port, Done done);

    /// Calls `done` once, possibly before it returns, unless cancel() comes first.
    void start();
    void cancel();

private:
    void tryNext();
    Result<> begin(const policy::Address& address);
    void settle(const std::shared_ptr<Connected>& attempt);
    void finish(Result<Connected> result);
    Error failure(int number, const policy::Address& address) const;

    asio::io_context& m_io;
    std::deque<policy::Address> m_untried;
    std::uint16_t m_port;
    Done m_done;
    std::list<std::shared_ptr<Connected>> m_attempts;
    asio::steady_timer m_timer;
    std::optional<Error> m_error;
};

} // namespace paddock::gate
