#include "core/network/gate/connection.h"

namespace paddock::gate {

void Connection::handOver(const Admission::Decision& decision)
{
    enter(State::Intercepted);
    report(decision);
    const auto self = shared_from_this();
    Handover handover{.connection = m_id,
                      .host = m_admission.host(),
                      .port = m_admission.port(),
                      .pid = m_owner ? std::optional(m_owner->pid) : std::nullopt,
                      .process = m_owner ? m_owner->name : ""};
    handover.dial = [self](Handover::OnServer done) {
        self->m_onServer = std::move(done);
        self->enter(State::Deciding);
        self->review();
    };
    handover.done = [self](std::optional<std::string> error) { self->end(std::move(error)); };
    m_intercepted =
        m_context.interceptor->take(m_context.io, sys::UniqueFd(m_client.release()), std::move(handover));
}

void Connection::sniff(std::optional<Socket> server)
{
    enter(State::Sniffing);
    m_hasSniffed = true;
    m_waitingServer = std::move(server);
    m_sniffer = std::make_shared<Sniffer>(
        m_context.io, m_context.buffers, m_client, m_waitingServer ? &*m_waitingServer : nullptr,
        [self = shared_from_this()](Protocol protocol) { self->onProtocol(protocol); });
    m_sniffer->start();
}

void Connection::onProtocol(Protocol protocol)
{
    m_protocol = protocol;
    if (auto server = std::exchange(m_waitingServer, std::nullopt); server && protocol != Protocol::Web)
        return relay(std::move(*server));
    enter(State::Deciding);
    review();
}

void Connection::giveServerToInterceptor(Result<sys::UniqueFd> server)
{
    enter(State::Intercepted);
    if (!server)
        m_admission.forgetLookup();
    std::exchange(m_onServer, nullptr)(std::move(server));
}

} // namespace paddock::gate
