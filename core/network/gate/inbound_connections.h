#pragma once

#include "core/network/gate/ports.h"
#include "core/network/gate/relay.h"

#include <map>

namespace paddock::gate {

class DescriptorBudget;

/// Carries the connections that come in from the machine's loopback. Only the gate thread uses it.
class InboundConnections {
public:
    static constexpr std::size_t most = 256;

    InboundConnections(asio::io_context& io, RelayBuffers& buffers, std::shared_ptr<DescriptorBudget> budget)
        : m_io(io), m_buffers(buffers), m_budget(std::move(budget))
    {}

    /// One past the limit is closed.
    void carry(InboundConnection inbound);
    /// Those of one port of the machine, or all.
    void close(std::optional<std::uint16_t> hostPort);

private:
    struct Relayed {
        std::uint16_t hostPort = 0;
        std::shared_ptr<Relay> relay;
    };
    void forget(std::uint64_t id);

    asio::io_context& m_io;
    RelayBuffers& m_buffers;
    std::shared_ptr<DescriptorBudget> m_budget;
    std::map<std::uint64_t, Relayed> m_relayed;
    std::uint64_t m_lastId = 0;
};

} // namespace paddock::gate
