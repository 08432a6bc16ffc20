#pragma once

#include "core/supervisor/runner/network.h"

#include <atomic>
#include <set>

namespace paddock::runner {

/// What passes between the sandbox's loopback and the machine's. The gate relays it.
class Ports {
public:
    Ports(Parts parts, Network& network, KeeperLink& keeper)
        : m_parts(parts), m_network(network), m_keeper(keeper)
    {}

    using OnSocket = std::function<void(Result<sys::UniqueFd>)>;
    /// Gives a non-blocking socket that is connected to a port of the sandbox's 127.0.0.1, or else its ::1.
    void connectInside(std::uint16_t port, OnSocket done);

    /// Relays a connection from inside to such a port. It is thread-safe.
    void leadInside(sys::UniqueFd client, std::uint16_t port);

    void openHostPort(const OpenHostPort& order, const Call& call);
    void closeHostPort(std::uint16_t port);
    void openForward(const OpenForward& order, Fds listeners);
    void closeForward(const CloseForward& order);
    void closeForwards() { m_forwards.clear(); }

private:
    struct Dial;
    struct Forward;
    void attempt(const std::shared_ptr<Dial>& dial, int lastError);
    void accept(const std::shared_ptr<Forward>& forward, int listener);

    Parts m_parts;
    Network& m_network;
    KeeperLink& m_keeper;
    std::set<std::shared_ptr<Dial>> m_dials;
    std::map<std::uint16_t, std::shared_ptr<Forward>> m_forwards; ///< By their ports on the machine.
    std::set<std::uint16_t> m_hostPorts;
    std::atomic<std::size_t> m_beingLed = 0;
};

} // namespace paddock::runner
