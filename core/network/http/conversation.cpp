#include "core/network/http/conversation.h"

namespace paddock::http {
namespace {

constexpr auto longestWait = std::chrono::seconds(30);
/// Then the sandbox's other connections get their turn.
constexpr int stepsInTurn = 8;
constexpr char tlsHandshakeRecord = 0x16;

} // namespace

Conversation::Conversation(asio::io_context& io, std::shared_ptr<Shared> shared, sys::UniqueFd client,
                           gate::Handover handover)
    : m_line{io,
             std::move(shared),
             handover,
             {handover.host, handover.port},
             std::make_shared<Link>(io, std::move(client))},
      m_greeting{std::move(handover.host)}, m_timer(io)
{}

void Conversation::start()
{
    m_line.wake = [&io = m_line.io, weak = weak_from_this()] {
        asio::post(io, [weak] {
            if (const auto self = weak.lock())
                self->pump();
        });
    };
    m_line.wake();
}

void Conversation::review()
{
    if (m_exchange && !std::exchange(m_needsReview, true))
        m_line.wake();
}

void Conversation::abort()
{
    m_state = State::Over;
    if (const auto exchange = std::exchange(m_exchange, nullptr))
        exchange->abandon("the connection was closed");
    m_line.client->close(true);
    m_line.server.reset();
    m_timer.cancel();
    // These hold the gate's connection, which holds this.
    m_line.handover.dial = nullptr;
    m_line.handover.done = nullptr;
}

void Conversation::pump()
{
    if (const auto exchange = m_exchange; std::exchange(m_needsReview, false) && exchange)
        exchange->review();
    bool moved = true;
    for (int count = 0; count < stepsInTurn && moved && m_state != State::Over; ++count)
        moved = step();
    if (m_state == State::Over)
        return;
    keepTime();
    if (moved)
        return m_line.wake();
    m_line.client->await(m_line.wake);
    if (m_line.server)
        m_line.server->await(m_line.wake);
}

bool Conversation::step()
{
    if (m_state == State::Greeting)
        return greet();
    bool moved = m_line.client->move();
    moved = (m_line.server && m_line.server->move()) || moved;
    if (m_state == State::Leaving)
        return leave() || moved;
    return (m_exchange ? continueExchange() : beginExchange()) || moved;
}

bool Conversation::greet()
{
    const auto first = m_line.client->peek();
    if (!first)
        return false;
    m_state = State::Talking;
    m_line.destination.tls = first == tlsHandshakeRecord;
    if (!m_line.destination.tls)
        return true;
    if (auto session = m_line.shared->tls.towardsSandbox(m_greeting))
        m_line.client->useTls(std::move(*session));
    else
        finish(session.error().message());
    return true;
}

bool Conversation::beginExchange()
{
    Link& client = *m_line.client;
    // Whatever an idle server says, it would be taken for the next reply.
    if (m_line.server && (m_line.server->inputEnded() || !m_line.server->input.empty()))
        m_line.server.reset();
    if (!client.isReady() && client.failure()) {
        if (!m_greeting.refusal.empty()) {
            RequestEvent event = m_line.newEvent();
            event.rule = m_greeting.refusal;
            m_line.shared->observer.request(std::move(event));
        }
        client.close(false);
        finish(!m_greeting.refusal.empty()
                   ? m_greeting.refusal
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
    m_line.shared->observer.pace();
    m_patience = Patience::None;
    const auto exchange =
        std::make_shared<Exchange>(m_line, std::exchange(m_reader, Reader(Reader::Kind::Request)));
    m_exchange = exchange;
    if (head)
        exchange->start(std::move(**head));
    else
        exchange->refuseMalformed(head.error());
    return true;
}

bool Conversation::continueExchange()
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
bool Conversation::leave()
{
    Link& client = *m_line.client;
    m_line.server.reset();
    client.endOutput();
    client.input.clear();
    const bool moved = client.move();
    if (client.inputEnded() && client.outputEnded()) {
        client.close(false);
        finish(std::nullopt);
    }
    return moved;
}

void Conversation::keepTime()
{
    const Link& client = *m_line.client;
    Patience needed = Patience::None;
    if (m_state == State::Leaving && client.outputEnded())
        needed = Patience::Farewell;
    else if (m_line.server && !m_line.server->isReady())
        needed = Patience::ServerHandshake;
    else if (m_state == State::Talking && !m_exchange && client.hasRoom() &&
             (!client.isReady() || !client.input.empty()))
        needed = Patience::Head;
    if (std::exchange(m_patience, needed) == needed || needed == Patience::None)
        return;
    m_timer.expires_after(longestWait);
    m_timer.async_wait([weak = weak_from_this()](const gate::ErrorCode& error) {
        if (const auto self = weak.lock(); self && !error)
            self->onTimeout();
    });
}

void Conversation::onTimeout()
{
    if (m_state == State::Over || m_patience == Patience::None)
        return;
    if (m_patience == Patience::Head)
        return finish("the program took more than 30 seconds over its handshake or headers");
    if (m_patience == Patience::ServerHandshake) {
        m_exchange->failUpstream("it took more than 30 seconds over its TLS handshake");
        return m_line.wake();
    }
    m_line.client->close(false);
    finish(std::nullopt);
}

void Conversation::finish(std::optional<std::string> error)
{
    const auto done = m_line.handover.done;
    abort();
    done(std::move(error));
}

} // namespace paddock::http
