#include "core/network/gate/inbound_connections.h"

#include "core/network/gate/descriptor_budget.h"

namespace paddock::gate {

void InboundConnections::carry(Visitor visitor)
{
    tuneForRelay(visitor.outer.get());
    tuneForRelay(visitor.inner.get());
    auto outer = adoptSocket(m_io, std::move(visitor.outer));
    auto inner = adoptSocket(m_io, std::move(visitor.inner));
    if (!outer || !inner || m_visits.size() >= most || !m_budget->take(m_visits.size()))
        return;
    const auto id = ++m_lastId;
    const auto relay = std::make_shared<Relay>(std::move(*inner), std::move(*outer), m_buffers,
                                               [this, id](const std::optional<std::string>&) { forget(id); });
    m_visits.emplace(id, Visit{visitor.hostPort, relay});
    relay->start();
}

void InboundConnections::close(std::optional<std::uint16_t> hostPort)
{
    for (const auto& [id, visit] : std::map(m_visits))
        if (!hostPort || visit.hostPort == *hostPort)
            forget(id);
}

void InboundConnections::forget(std::uint64_t id)
{
    if (const auto visit = m_visits.extract(id)) {
        visit.mapped().relay->abort();
        m_budget->giveBack();
    }
}

} // namespace paddock::gate
