#include "core/supervisor/runner/uplink.h"

#include <poll.h>

namespace paddock::runner {
namespace {

/// Waking the daemon for each program that starts would slow a build.
constexpr std::chrono::milliseconds batchTime{5};
constexpr int ordersInTurn = 64;

} // namespace

Uplink::Uplink(Loop& loop, Handlers handlers)
    : m_loop(loop), m_handlers(std::move(handlers)), m_batch(loop, [this] { flush(); })
{}

void Uplink::attach(wire::Channel daemon)
{
    m_daemon = std::move(daemon);
    ++m_daemons;
    m_readable = {m_loop, m_daemon.fd(), POLLIN, [this] {
                      for (int count = 0; count < ordersInTurn && readOne(); ++count) {
                      }
                  }};
    m_writable = {m_loop, m_daemon.fd(), POLLOUT, [this] { flush(); }};
    m_readable.setEnabled(true);
}

void Uplink::attachAgain(wire::Channel daemon, const std::function<Presence()>& describe)
{
    while (readOne()) {
    }
    detach();
    Presence presence = describe();
    presence.lastReport = m_spool.rewind();
    attach(std::move(daemon));
    m_daemon.post(wire::Kind::Runner, encode(presence), {});
    flush();
    for (const auto& [id, question] : m_questions)
        sendBytes(question.bytes, {});
}

void Uplink::detach()
{
    if (!hasDaemon())
        return;
    m_readable = {};
    m_writable = {};
    m_daemon = {};
    m_handlers.detached();
}

bool Uplink::readOne()
{
    if (!hasDaemon())
        return false;
    auto received = m_daemon.tryReceive();
    if (!received)
        detach();
    if (!received || !*received)
        return false;
    Order order = decodeOrder((*received)->payload).value();
    if (const auto* acknowledged = std::get_if<Acknowledge>(&order.verb)) {
        m_spool.acknowledge(acknowledged->reports);
        m_handlers.room();
    } else if (const auto* answer = std::get_if<Answer>(&order.verb)) {
        if (const auto question = m_questions.extract(answer->question))
            question.mapped().onAnswer(answer->bytes, std::move((*received)->fds));
    } else {
        m_handlers.order(order, {this, order.call, m_daemons}, std::move((*received)->fds));
    }
    return true;
}

void Uplink::send(const Message& message, Fds fds)
{
    sendBytes(encode(message), std::move(fds));
}

void Uplink::sendBytes(const std::string& bytes, Fds fds)
{
    if (!hasDaemon())
        return;
    m_spool.takeUnsent([this](const std::string& report) { m_daemon.post(wire::Kind::Runner, report, {}); });
    m_daemon.post(wire::Kind::Runner, bytes, std::move(fds));
    flush();
}

std::uint64_t Uplink::report(Report::Body body, std::optional<std::int64_t> time)
{
    const bool isOutput = std::holds_alternative<Output>(body);
    const auto [number, isFirstUnsent] = m_spool.add(std::move(body), time);
    // Output comes from the main loop, and somebody is waiting to see it.
    if (isOutput)
        flush();
    else if (isFirstUnsent)
        m_loop.post([this] { m_batch.start(batchTime); });
    return number;
}

void Uplink::flush()
{
    if (!hasDaemon())
        return;
    m_spool.takeUnsent([this](const std::string& report) { m_daemon.post(wire::Kind::Runner, report, {}); });
    // If the daemon has gone, reading finds that out.
    const bool isBehind = !m_daemon.flush().value_or(true);
    const bool wasBehind = m_writable.isEnabled();
    m_writable.setEnabled(isBehind);
    if (wasBehind != isBehind)
        m_handlers.room();
}

bool Uplink::takesOutputOf(std::uint32_t command) const
{
    return !m_writable.isEnabled() && m_spool.hasRoomForOutput(command);
}

std::uint64_t Uplink::put(Question::Body body, Ancestry ancestry, OnAnswer onAnswer)
{
    const std::uint64_t id = ++m_lastQuestion;
    const Open& open =
        m_questions[id] = {encode(Question{id, std::move(ancestry), std::move(body)}), std::move(onAnswer)};
    sendBytes(open.bytes, {});
    return id;
}

void Uplink::withdraw(std::uint64_t question)
{
    if (m_questions.erase(question) > 0)
        send(Withdrawn{question});
}

} // namespace paddock::runner
