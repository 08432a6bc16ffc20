#pragma once

#include "core/supervisor/protocol/values.h"
#include "core/supervisor/runner/loop.h"
#include "core/supervisor/runner/spool.h"

namespace paddock::runner {

using Fds = std::vector<sys::UniqueFd>;

class Uplink;

/// An order's way back. A reply to a daemon that has gone is dropped.
struct Call {
    Uplink* uplink;
    std::uint64_t id;
    std::uint64_t daemon;

    template <typename T>
    void reply(const Result<T>& result, Fds fds = {}) const;
    void finish(const Result<>& result) const { reply(result ? Result<Done>() : fail(result.error())); }
};

/// The runner's connection to whichever daemon there is. All but report() and spool() is for the main loop.
class Uplink {
public:
    struct Handlers {
        std::function<void(Order&, const Call&, Fds)> order;
        /// A daemon has gone.
        std::function<void()> detached;
        /// Output that had to wait may be read again.
        std::function<void()> room;
    };
    Uplink(Loop& loop, Handlers handlers);

    /// For the daemon that started it.
    void attach(wire::Channel daemon);
    /// For a later one. `describe` is called once the last daemon's orders have all been carried out.
    void attachAgain(wire::Channel daemon, const std::function<Presence()>& describe);
    bool hasDaemon() const { return m_daemon.fd() >= 0; }

    /// Dropped if there is no daemon. It comes after all earlier reports.
    void send(const Message& message, Fds fds = {});
    /// Thread-safe. It leaves within a moment, together with others. Returns its number.
    std::uint64_t report(Report::Body body, std::optional<std::int64_t> time = {});
    /// Sends the reports that wait, now.
    void flush();
    Spool& spool() { return m_spool; }
    bool takesOutputOf(std::uint32_t command) const;

    using Ancestry = std::vector<std::vector<std::string>>;
    /// `onAnswer` runs once, unless the question is withdrawn. Returns its id.
    template <typename T>
    std::uint64_t ask(T question, Ancestry ancestry, std::function<void(typename T::Answer, Fds)> onAnswer)
    {
        return put(std::move(question), std::move(ancestry),
                   [onAnswer = std::move(onAnswer)](const std::string& bytes, Fds fds) {
                       onAnswer(codec::decode<typename T::Answer>(bytes).value(), std::move(fds));
                   });
    }
    void withdraw(std::uint64_t question);

private:
    friend struct Call;
    using OnAnswer = std::function<void(const std::string&, Fds)>;
    struct Open {
        std::string bytes;
        OnAnswer onAnswer;
    };

    std::uint64_t put(Question::Body body, Ancestry ancestry, OnAnswer onAnswer);
    void sendBytes(const std::string& bytes, Fds fds);
    /// False once there is nothing more for now.
    bool readOne();
    void detach();

    Loop& m_loop;
    Handlers m_handlers;
    Spool m_spool;
    wire::Channel m_daemon;
    std::uint64_t m_daemons = 0;
    Watch m_readable;
    Watch m_writable;
    Timer m_batch;
    std::map<std::uint64_t, Open> m_questions;
    std::uint64_t m_lastQuestion = 0;
};

template <typename T>
void Call::reply(const Result<T>& result, Fds fds) const
{
    if (id != 0 && daemon == uplink->m_daemons)
        uplink->send(Reply{id, codec::encode(result)}, std::move(fds));
}

} // namespace paddock::runner
