#include "core/network/http/http_connection.h"

namespace paddock::http {
namespace {

constexpr auto longestWait = std::chrono::seconds(30);
/// Then the sandbox's other connections get their turn.
constexpr int stepsInTurn = 8;
constexpr char tlsHandshakeRecord = 0x16;

} // namespace

HttpConnection::HttpConnection(asio::io_context& io, std::shared_ptr<Shared> shared, sys::UniqueFd client,
                               gate::Handover handover)
    : m_connection{io,
                   std::move(shared),
                   handover,
                   {handover.host, handover.port},
                   std::make_shared<BufferedSocket>(io, std::move(client))},
      m_firstBytes{std::move(handover.host)}, m_timer(io)
{}

void HttpConnection::start()
{
    m_connection.wake = [&io = m_connection.io, weak = weak_from_this()] {
        asio::post(io, [weak] {
            if (const auto self = weak.lock())
                self->pump();
        });
    };
    m_connection.wake();
}

void HttpConnection::review()
{
    if (m_exchange && !std::exchange(m_needsReview, true))
        m_connection.wake();
}

void HttpConnection::abort()
{
    m_state = State::Over;
    if (const auto exchange = std::exchange(m_exchange, nullptr))
        exchange->abandon("the connection was closed");
    m_connection.client->close(true);
    m_connection.server.reset();
    m_timer.cancel();
    // These hold the gate's connection, which holds this.
    m_connection.handover.dial = nullptr;
    m_connection.handover.done = nullptr;
}

void HttpConnection::pump()
{
    if (const auto exchange = m_exchange; std::exchange(m_needsReview, false) && exchange)
        exchange->review();
    bool moved = true;
    for (int count = 0; count < stepsInTurn && moved && m_state != State::Over; ++count)
        moved = step();
    if (m_state == State::Over || m_state == State::AwaitingLeaf)
        return;
    keepTime();
    if (moved)
        return m_connection.wake();
    m_connection.client->await(m_connection.wake);
    if (m_connection.server)
        m_connection.server->await(m_connection.wake);
}

bool HttpConnection::step()
{
    if (m_state == State::FirstBytes)
        return readClientsFirstBytes();
    if (m_state == State::AwaitingLeaf)
        return false;
    bool moved = m_connection.client->move();
    moved = (m_connection.server && m_connection.server->move()) || moved;
    if (m_state == State::Leaving)
        return leave() || moved;
    return (m_exchange ? continueExchange() : beginExchange()) || moved;
}

bool HttpConnection::readClientsFirstBytes()
{
    const auto first = m_connection.client->peek();
    if (!first)
        return false;
    m_state = State::Talking;
    m_connection.destination.tls = first == tlsHandshakeRecord;
    if (!m_connection.destination.tls)
        return true;
    if (m_connection.shared->tls.canPoseAs(m_firstBytes.host))
        acceptTls();
    else
        awaitLeaf();
    return true;
}

void HttpConnection::awaitLeaf()
{
    m_state = State::AwaitingLeaf;
    m_connection.shared->observer.certify(
        m_firstBytes.host, [weak = weak_from_this()](Result<std::string> pem) {
            const auto self = weak.lock();
            if (!self || self->m_state != State::AwaitingLeaf)
                return;
            if (!pem)
                return self->finish(pem.error().message());
            self->m_state = State::Talking;
            self->m_connection.shared->tls.setLeaf(self->m_firstBytes.host.text(), std::move(*pem));
            self->acceptTls();
            self->m_connection.wake();
        });
}

void HttpConnection::acceptTls()
{
    if (auto session = m_connection.shared->tls.towardsSandbox(m_firstBytes))
        m_connection.client->useTls(std::move(*session));
    else
        finish(session.error().message());
}

bool HttpConnection::beginExchange()
{
    BufferedSocket& client = *m_connection.client;
    // Whatever an idle server says, it would be taken for the next reply.
    if (m_connection.server && (m_connection.server->inputEnded() || !m_connection.server->input.empty()))
        m_connection.server.reset();
    if (!client.isReady() && client.failure()) {
        if (!m_firstBytes.refusal.empty()) {
            RequestEvent event = m_connection.newEvent();
            event.rule = m_firstBytes.refusal;
            m_connection.shared->observer.request(std::move(event));
        }
        client.close(false);
        finish(!m_firstBytes.refusal.empty()
                   ? m_firstBytes.refusal
                   : "the program gave up on TLS, and may not trust Paddock's authority: " +
                         *client.failure());
        return true;
    }
    if (!client.hasRoom())
        return false;

    // Old clients follow a body with an empty line.
    if (client.input.starts_with("\r\n")) {
        client.input.erase(0, 2);
        m_reader = Reader(Reader::Kind::Request);
        return true;
    }
    auto head = m_reader.readHead(client.input);
    if (head && !*head) {
        if (client.inputEnded())
            m_state = State::Leaving;
        return client.inputEnded();
    }
    m_connection.shared->observer.pace();
    m_timeout = Timeout::None;
    const auto exchange =
        std::make_shared<Exchange>(m_connection, std::exchange(m_reader, Reader(Reader::Kind::Request)));
    m_exchange = exchange;
    if (head)
        exchange->start(std::move(**head));
    else
        exchange->refuseMalformed(head.error());
    return true;
}

bool HttpConnection::continueExchange()
{
    const auto exchange = m_exchange;
    const bool moved = exchange->advance();
    const auto outcome = exchange->outcome();
    if (!outcome)
        return moved;
    m_exchange.reset();
    if (outcome == Exchange::Outcome::Reset)
        finish(exchange->error());
    else if (outcome == Exchange::Outcome::Close)
        m_state = State::Leaving;
    return true;
}

// Closing with bytes unread would reset the connection, and could take the last reply with it.
bool HttpConnection::leave()
{
    BufferedSocket& client = *m_connection.client;
    m_connection.server.reset();
    client.endOutput();
    client.input.clear();
    const bool moved = client.move();
    if (client.inputEnded() && client.outputEnded()) {
        client.close(false);
        finish(std::nullopt);
    }
    return moved;
}

void HttpConnection::keepTime()
{
    const BufferedSocket& client = *m_connection.client;
    Timeout needed = Timeout::None;
    if (m_state == State::Leaving && client.outputEnded())
        needed = Timeout::Closing;
    else if (m_connection.server && !m_connection.server->isReady())
        needed = Timeout::ServerHandshake;
    else if (m_state == State::Talking && !m_exchange && client.hasRoom() &&
             (!client.isReady() || !client.input.empty()))
        needed = Timeout::Head;
    if (std::exchange(m_timeout, needed) == needed || needed == Timeout::None)
        return;
    m_timer.expires_after(longestWait);
    m_timer.async_wait([weak = weak_from_this()](const gate::ErrorCode& error) {
        if (const auto self = weak.lock(); self && !error)
            self->onTimeout();
    });
}

void HttpConnection::onTimeout()
{
    if (m_state == State::Over || m_timeout == Timeout::None)
        return;
    if (m_timeout == Timeout::Head)
        return finish("the program took more than 30 seconds over its handshake or headers");
    if (m_timeout == Timeout::ServerHandshake) {
        m_exchange->failUpstream("it took more than 30 seconds over its TLS handshake");
        return m_connection.wake();
    }
    m_connection.client->close(false);
    finish(std::nullopt);
}

void HttpConnection::finish(std::optional<std::string> error)
{
    const auto done = m_connection.handover.done;
    abort();
    done(std::move(error));
}

} // namespace paddock::http
