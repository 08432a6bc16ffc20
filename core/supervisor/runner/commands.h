#pragma once

#include "core/supervisor/runner/command.h"

namespace paddock::runner {

/// The runner's side of init: the commands that it runs, and the sockets that it makes.
class Commands {
public:
    struct Handlers {
        std::function<void()> onOutput;
        /// A command has ended, and is about to be told why.
        std::function<void()> beforeEnd;
        /// The main command has ended, which init says only when it has no child left.
        std::function<void(const session::Exit&)> mainEnded;
        /// Init has gone, or has said something that it should not.
        std::function<void()> broken;
    };
    Commands(Loop& loop, Uplink& uplink, sys::UniqueFd init, Handlers handlers);

    void spawn(Spawn order, const Call& call);
    /// Null unless it runs.
    Command* find(std::uint32_t id) const;
    /// Also those that have yet to start.
    void forEach(const std::function<void(Command&)>& visit) const;
    bool empty() const { return m_running.empty(); }
    /// Says something to whoever started a command.
    void tell(const std::string& message) const;
    /// For the secrets that any command was handed.
    text::Masks masks() const { return m_masks; }

    Presence describe();
    /// Nobody could ever have a command that has not started, since its call is lost.
    void forgetDaemon();

    template <typename T>
    void tellInit(const T& message)
    {
        m_init.post(message);
        flushToInit();
    }
    using OnSockets = std::function<void(Result<Fds>)>;
    /// See wire::MakeSockets. They are made before any command that is spawned later starts.
    void makeSockets(std::uint16_t listenOn, OnSockets done);

    /// Takes what init has said so far.
    void readFromInit();
    void stopReading();
    /// For when every process has gone. `cause` is for those that never started.
    void concludeAll(const Error& cause);

private:
    struct Running {
        std::unique_ptr<Command> command;
        std::string folder;
        std::optional<Call> starting; ///< Empty once it has started.
    };

    void flushToInit();
    Result<> handle(wire::Message& message);
    Result<> onSpawned(std::uint32_t id, Fds fds);
    void onSpawnFailed(const wire::SpawnFailed& failure);
    void onExited(std::uint32_t id, int status);
    void reportEnd(const Command& command, session::Exit exit);

    Loop& m_loop;
    Uplink& m_uplink;
    Handlers m_handlers;
    wire::Channel m_init;
    Watch m_readable;
    Watch m_writable;
    std::map<std::uint32_t, Running> m_running;
    std::vector<std::unique_ptr<Command>>
        m_lingering; ///< Ended, but something that they started still writes.
    std::map<std::uint64_t, Presence::Command> m_ended; ///< By the report of their end.
    std::uint32_t m_lastId = 0;
    std::deque<OnSockets> m_socketAskers;
    text::Masks m_masks;
};

} // namespace paddock::runner
