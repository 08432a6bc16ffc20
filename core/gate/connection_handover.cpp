#include "core/gate/connection.h"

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

void Connection::serveCarrier(Result<sys::UniqueFd> server)
{
    enter(State::Intercepted);
    if (!server)
        m_admission.forgetLookup();
    std::exchange(m_onServer, nullptr)(std::move(server));
}

} // namespace paddock::gate
