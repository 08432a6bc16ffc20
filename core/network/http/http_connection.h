#pragma once

#include "core/network/http/exchange.h"

namespace paddock::http {

/// One opened connection from a sandbox: its handshake, its requests one after another, and its end.
///
///     FirstBytes → Talking → Leaving → Over
class HttpConnection : public gate::InterceptedConnection,
                       public std::enable_shared_from_this<HttpConnection> {
public:
    HttpConnection(asio::io_context& io, std::shared_ptr<Shared> shared, sys::UniqueFd client,
                   gate::Handover handover);

    void start();
    void review() override;
    void abort() override;
    std::uint64_t sent() const override { return m_connection.client->bytesRead(); }
    std::uint64_t received() const override { return m_connection.client->bytesWritten(); }

private:
    enum class State { FirstBytes, AwaitingLeaf, Talking, Leaving, Over };
    /// What the other side has a limited time for.
    enum class Timeout { None, Head, ServerHandshake, Closing };

    void pump();
    bool step();
    bool readClientsFirstBytes();
    void awaitLeaf();
    void acceptTls();
    bool beginExchange();
    bool continueExchange();
    bool leave();
    void keepTime();
    void onTimeout();
    void finish(std::optional<std::string> error);

    ConnectionState m_connection;
    Tls::FirstBytes m_firstBytes;
    State m_state = State::FirstBytes;
    Reader m_reader{Reader::Kind::Request};
    std::shared_ptr<Exchange> m_exchange;
    bool m_needsReview = false;
    asio::steady_timer m_timer;
    Timeout m_timeout = Timeout::None;
};

} // namespace paddock::http
