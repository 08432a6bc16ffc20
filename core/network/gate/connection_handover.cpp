#include "core/network/gate/connection.h"

namespace paddock::gate {

void Connection::handOver(const Admission::Ruling& ruling)
{
    enter(State::Intercepted);
    report(ruling);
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
    m_carrier = m_surroundings.interceptor->take(m_surroundings.io, sys::UniqueFd(m_client.release()),
                                                 std::move(handover));
}

void Connection::sniff(std::optional<Socket> server)
{
    enter(State::Sniffing);
    m_hasSniffed = true;
    m_waitingServer = std::move(server);
    m_sniffer = std::make_shared<Sniffer>(
        m_surroundings.io, m_surroundings.buffers, m_client, m_waitingServer ? &*m_waitingServer : nullptr,
        [self = shared_from_this()](Protocol speech) { self->onSpeech(speech); });
    m_sniffer->start();
}

void Connection::onSpeech(Protocol speech)
{
    m_speech = speech;
    if (auto server = std::exchange(m_waitingServer, std::nullopt); server && speech != Protocol::Web)
        return relay(std::move(*server));
    enter(State::Deciding);
    review();
}

void Connection::serveCarrier(Result<sys::UniqueFd> server)
{
    enter(State::Intercepted);
    if (!server)
        m_admission.forgetLookup();
    std::exchange(m_onServer, nullptr)(std::move(server));
}

} // namespace paddock::gate
