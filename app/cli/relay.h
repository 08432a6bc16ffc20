#pragma once

#include "app/cli/user_terminal.h"
#include "core/api/client/connection.h"
#include "core/api/types/session.h"

#include <array>
#include <deque>

namespace paddock::cli {

/// Connects this process's streams and signals to a session, so that the command seems to run here.
/// No descriptor is passed into the sandbox; every byte is relayed. If the daemon crashes or
/// restarts, it goes on with the next one.
class Relay {
public:
    enum class Mode {
        Direct,  ///< For a command that this process started.
        Capture, ///< The same, but the output is collected.
        Attach,  ///< For someone else's: Ctrl-\ and signals leave it running.
    };
    static constexpr std::size_t captureLimit = 1 << 20;

    Relay(client::Connection& daemon, Mode mode);

    /// The session options that match this process's streams.
    api::SessionOptions sessionOptions() const;
    void repaint(const api::Screen& screen);
    /// Relays until the command ends, and says how. Empty if detached.
    Result<std::optional<api::Exit>> follow(const std::string& session);
    /// The same for a command that this process started, which it never detaches from.
    Result<api::Exit> followToEnd(const std::string& session);

    /// If the user's Ctrl-C killed the command, this process dies of it too, so that a loop around it ends.
    void passOnInterrupt(const api::Outcome& outcome) const;

    /// With Mode::Capture: standard output and error, and whether either was cut off.
    const std::array<std::string, 2>& captured() const { return m_captured; }
    bool truncated() const { return m_truncated; }

private:
    /// With one daemon.
    Result<> relay();
    /// Takes up the session where the last daemon left it.
    Result<> rejoin();
    api::SessionInput inputOf(std::string bytes, bool asKeys) const;
    void sendInput(std::string bytes);
    void onNotification(const api::Notification& arrived);
    void write(int fd, std::string_view bytes);
    void readInput(int fd);
    /// Takes the keyboard, if the command reads keys.
    void takeKeyboard();
    /// True if one of them asks for an end.
    bool forwardSignals();
    void suspend();
    template <typename M>
    void tell(M params, std::function<void(const Result<api::Empty>&)> onReply = {});

    client::Connection& m_daemon;
    Mode m_mode;
    bool m_terminal;          ///< The command draws on our terminal.
    bool m_interactive;       ///< And reads its keys.
    sys::UniqueFd m_keyboard; ///< The terminal, once a command whose input is a pipe reads keys too.
    UserTerminal m_screen;
    bool m_typedInterrupt = false;
    std::optional<Error> m_writeError;
    std::string m_session;
    bool m_inputEnded = false;
    bool m_inputRefused = false;
    std::deque<std::string> m_unconfirmed; ///< Input that the command is not known to have.
    std::int64_t m_confirmed = 0;          ///< How many bytes came before that.
    std::int64_t m_received = 0;
    bool m_detached = false;
    std::array<bool, 3> m_broken{};
    std::optional<api::Exit> m_exit;
    std::array<std::string, 2> m_captured;
    bool m_truncated = false;
};

} // namespace paddock::cli
