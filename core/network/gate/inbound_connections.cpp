#include "core/network/gate/inbound_connections.h"

#include "core/network/gate/descriptor_budget.h"

namespace paddock::gate {

void InboundConnections::carry(InboundConnection inbound)
{
    tuneForRelay(inbound.outer.get());
    tuneForRelay(inbound.inner.get());
    auto outer = adoptSocket(m_io, std::move(inbound.outer));
    auto inner = adoptSocket(m_io, std::move(inbound.inner));
    if (!outer || !inner || m_relayed.size() >= most || !m_budget->take(m_relayed.size()))
        return;
    const auto id = ++m_lastId;
    const auto relay = std::make_shared<Relay>(std::move(*inner), std::move(*outer), m_buffers,
                                               [this, id](const std::optional<std::string>&) { forget(id); });
    m_relayed.emplace(id, Relayed{inbound.hostPort, relay});
    relay->start();
}

void InboundConnections::close(std::optional<std::uint16_t> hostPort)
{
    for (const auto& [id, relayed] : std::map(m_relayed))
        if (!hostPort || relayed.hostPort == *hostPort)
            forget(id);
}

void InboundConnections::forget(std::uint64_t id)
{
    if (const auto relayed = m_relayed.extract(id)) {
        relayed.mapped().relay->abort();
        m_budget->giveBack();
    }
}

} // namespace paddock::gate
