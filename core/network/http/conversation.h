#pragma once

#include "core/network/http/exchange.h"

namespace paddock::http {

/// One opened connection from a sandbox: its handshake, its requests one after another, and its end.
///
///     Greeting → Talking → Leaving → Over
class Conversation : public gate::Carrier, public std::enable_shared_from_this<Conversation> {
public:
    Conversation(asio::io_context& io, std::shared_ptr<Shared> shared, sys::UniqueFd client,
                 gate::Handover handover);

    void start();
    void review() override;
    void abort() override;
    std::uint64_t sent() const override { return m_line.client->bytesRead(); }
    std::uint64_t received() const override { return m_line.client->bytesWritten(); }

private:
    enum class State { Greeting, Talking, Leaving, Over };
    /// What the other side has a limited time for.
    enum class Patience { None, Head, ServerHandshake, Farewell };

    void pump();
    bool step();
    bool greet();
    bool beginExchange();
    bool continueExchange();
    bool leave();
    void keepTime();
    void onTimeout();
    void finish(std::optional<std::string> error);

    Line m_line;
    Tls::Greeting m_greeting;
    State m_state = State::Greeting;
    Reader m_reader{Reader::Kind::Request};
    std::shared_ptr<Exchange> m_exchange;
    bool m_needsReview = false;
    asio::steady_timer m_timer;
    Patience m_patience = Patience::None;
};

} // namespace paddock::http
