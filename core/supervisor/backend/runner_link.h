#pragma once

#include "core/base/loop/fd_watch.h"
#include "core/supervisor/backend/receipts.h"
#include "core/supervisor/protocol/values.h"

#include <QTimer>

namespace paddock::backend {

using Fds = std::vector<sys::UniqueFd>;

/// The daemon's connection to one runner, on the main loop. Whatever the runner does, this never blocks, and
/// holds only so much of what it says.
class RunnerLink {
public:
    struct Listener {
        /// Exceptions are its own; see loop::runFor().
        QObject* owner = nullptr;
        /// Every message but the replies. A report comes with its receipt. An error says that the runner
        /// lies.
        std::function<Result<>(runner::Message&, const Receipt&)> message;
        /// The runner has gone, or has broken the protocol. Nothing more is read.
        std::function<void(const Error&)> lost;
    };
    RunnerLink(loop::Workers& workers, wire::Channel channel, Listener listener);
    RunnerLink(const RunnerLink&) = delete;
    RunnerLink& operator=(const RunnerLink&) = delete;
    ~RunnerLink() { m_receipts->close(); }

    using Verb = decltype(runner::Order::verb);
    /// Orders take effect in order.
    void send(Verb verb, Fds fds = {}) { post({0, std::move(verb)}, std::move(fds)); }

    /// `done` runs once, at the latest in close().
    template <typename T>
    void call(T verb, loop::Done<typename T::Reply> done)
    {
        await(std::move(verb), [done = std::move(done)](const Result<std::string>& bytes, Fds&) {
            using Reply = Result<typename T::Reply>;
            auto decoded = bytes ? codec::decode<Reply>(*bytes, codec::Nul::Allowed, runner::mostItems)
                                 : fail(bytes.error());
            done(decoded ? std::move(*decoded) : Reply(fail(decoded.error())));
        });
    }
    /// Gives a non-blocking socket that is connected to a port of the sandbox's loopback.
    void connectInside(std::uint16_t port, loop::Done<sys::UniqueFd> done);

    /// Calls under way, and later ones, fail with `cause`. Other orders do nothing from now on.
    void close(const Error& cause);

private:
    using OnReply = std::function<void(const Result<std::string>&, Fds&)>;

    void await(Verb verb, OnReply onReply);
    void post(const runner::Order& order, Fds fds);
    void flush();
    void read();
    Result<> handle(wire::Message& raw);
    void acknowledge();
    void updateReading();

    wire::Channel m_channel;
    Listener m_listener;
    loop::FdWatch m_readable;
    loop::FdWatch m_writable;
    QTimer m_acknowledging;
    std::shared_ptr<Receipts> m_receipts;
    std::map<std::uint64_t, OnReply> m_calls;
    std::uint64_t m_lastCall = 0;
    bool m_lost = false;
    std::optional<Error> m_closed;
};

} // namespace paddock::backend
