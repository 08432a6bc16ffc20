#include "core/supervisor/backend/runner_link.h"

#include "core/base/loop/boundary.h"
#include "core/base/sys/files.h"

#include <netinet/in.h>
#include <thread>

namespace paddock::backend {
namespace {

constexpr std::chrono::milliseconds acknowledgeAfter{10};
/// A runner that keeps to its spool stays well below this. One that does not is no longer read.
constexpr std::size_t mostHeldBytes = 96 << 20;
/// Orders that a runner has not read. Input to its commands is most of them.
constexpr std::size_t mostUnsentBytes = 256 << 20;
constexpr int messagesInTurn = 64;

/// A runner can send a socket whose closing waits for as long as it likes.
template <typename T>
void closeApart(T held)
{
    ignore(sys::catching([&] { std::thread([closing = std::move(held)] {}).detach(); }));
}

} // namespace

RunnerLink::RunnerLink(loop::Workers& workers, wire::Channel channel, Listener listener)
    : m_channel(std::move(channel)), m_listener(std::move(listener)),
      m_readable(
          m_channel.fd(), loop::FdWatch::Ready::ToRead, [this] { read(); }, m_listener.owner),
      m_writable(
          m_channel.fd(), loop::FdWatch::Ready::ToWrite, [this] { flush(); }, m_listener.owner),
      m_receipts(std::make_shared<Receipts>(workers, [this] { m_acknowledging.start(acknowledgeAfter); }))
{
    m_acknowledging.setSingleShot(true);
    QObject::connect(&m_acknowledging, &QTimer::timeout, &m_acknowledging, [this] { acknowledge(); });
    updateReading();
}

void RunnerLink::await(Verb verb, OnReply onReply)
{
    if (Fds none; m_closed)
        return onReply(fail(*m_closed), none);
    m_calls.emplace(++m_lastCall, std::move(onReply));
    post({m_lastCall, std::move(verb)}, {});
}

void RunnerLink::connectInside(std::uint16_t port, loop::Done<sys::UniqueFd> done)
{
    await(runner::ConnectInside{port}, [done = std::move(done)](Result<std::string> bytes, Fds& fds) {
        done([&]() -> Result<sys::UniqueFd> {
            TRY(TRY(codec::decode<Result<runner::Done>>(TRY(std::move(bytes)))));
            // It goes on to another runner, which must get nothing else from this one.
            int protocol = 0;
            socklen_t size = sizeof protocol;
            if (fds.size() != 1 ||
                ::getsockopt(fds[0].get(), SOL_SOCKET, SO_PROTOCOL, &protocol, &size) < 0 ||
                protocol != IPPROTO_TCP)
                return fail(Error::Code::Protocol, "the runner handed over something that is no connection");
            const linger never{};
            ::setsockopt(fds[0].get(), SOL_SOCKET, SO_LINGER, &never, sizeof never);
            return std::move(Fds(std::move(fds)).front());
        }());
    });
}

void RunnerLink::post(const runner::Order& order, Fds fds)
{
    if (m_closed || m_lost)
        return;
    m_channel.post(wire::Kind::Runner, runner::encode(order), std::move(fds));
    flush();
}

void RunnerLink::flush()
{
    // If the runner has gone, reading finds that out. It is made to think so of one that never reads.
    m_writable.setEnabled(!m_channel.flush().value_or(true));
    if (m_channel.queuedBytes() > mostUnsentBytes)
        ::shutdown(m_channel.fd(), SHUT_RDWR);
}

void RunnerLink::updateReading()
{
    m_readable.setEnabled(!m_lost && m_receipts->heldBytes() < mostHeldBytes);
}

void RunnerLink::read()
{
    for (int count = 0; count < messagesInTurn && m_readable.isEnabled(); ++count) {
        auto received = m_channel.tryReceive();
        if (received && !*received)
            return;
        const Result<> handled = received ? handle(**received) : fail(received.error());
        if (received && !(*received)->fds.empty())
            closeApart(std::move((*received)->fds));
        m_lost = m_lost || !handled;
        updateReading();
        if (!handled && !m_closed)
            return m_listener.lost(handled.error());
    }
}

Result<> RunnerLink::handle(wire::Message& raw)
{
    auto message = TRY(runner::decodeMessage(raw.payload));
    if (auto* reply = std::get_if<runner::Reply>(&message)) {
        const auto call = m_calls.extract(reply->call);
        if (!call)
            return fail(Error::Code::Protocol, "a reply to nothing");
        call.mapped()(std::move(reply->bytes), raw.fds);
        return {};
    }
    const auto* report = std::get_if<runner::Report>(&message);
    const bool hasScreen = report && std::holds_alternative<runner::CommandEnded>(report->body);
    if (!raw.fds.empty() || (!hasScreen && raw.payload.size() > runner::usualMessageLimit))
        return fail(Error::Code::Protocol, "a message past its limit");
    return m_listener.message(
        message,
        report ? m_receipts->issue(report->number, raw.payload.size() + runner::costOfReport) : nullptr);
}

void RunnerLink::acknowledge()
{
    send(runner::Acknowledge{m_receipts->take()});
    updateReading();
}

void RunnerLink::close(const Error& cause)
{
    if (m_closed)
        return;
    m_closed = cause;
    m_receipts->close();
    m_acknowledging.stop();
    m_readable = {};
    m_writable = {};
    closeApart(std::exchange(m_channel, {}));
    Fds none;
    for (const auto& call : std::exchange(m_calls, {}))
        loop::runFor(nullptr, [&] { call.second(fail(cause), none); });
}

} // namespace paddock::backend
