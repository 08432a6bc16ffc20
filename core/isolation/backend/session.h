#pragma once

#include "core/base/loop/boundary.h"
#include "core/base/terminal/outer_terminal.h"
#include "core/isolation/backend/input_queue.h"
#include "core/isolation/backend/options.h"
#include "core/isolation/wire/messages.h"

#include <QTimer>
#include <array>

namespace paddock::session {

/// One command in a sandbox: its terminal's screen and its pipes. It lives on the main loop.
class Session : public QObject, public loop::Boundary {
    Q_OBJECT

public:
    /// `sendSignal` takes a signal's number, or wire::Signal::killTree.
    Session(Options options, std::function<void(int)> sendSignal);

    const std::string& id() const { return m_id; }
    /// Null if the command has no terminal.
    const terminal::OuterTerminal* screen() const { return m_screen ? &*m_screen : nullptr; }
    const std::optional<Exit>& exit() const { return m_exit; }
    /// How often it has rung the bell, counting once a second at most, and the words of the last time.
    int bells() const { return m_bells; }
    const std::string& bellWords() const { return m_bellWords; }

    // For clients.
    /// To standard input, or with `asKeys` to the terminal even if standard input is a pipe.
    void write(std::string bytes, loop::Done<> done, bool asKeys = false);
    void resize(Size size);
    void setColors(Colors colors);
    void close(Stream stream);
    void signal(int number);
    /// While paused no output is read, so the command waits as it would for a slow pipe.
    void setPaused(bool paused);

    // For the sandbox's run.
    /// Fills in what init needs to know about the streams.
    void describeStreams(wire::Spawn& request) const;
    /// Takes the descriptors that came with Spawned, and checks them. Output follows on the main loop.
    Result<> adopt(std::vector<sys::UniqueFd> fds);
    /// While it is held, time does not count against the timeout.
    void holdClock(bool held);
    void noteStopped();
    void noteDenial(Denial denial);
    /// Says why the command is about to end, or may. The first cause stands.
    void blame(ExitCause cause, std::string message);
    /// The same, but it counts only if the command fails within the next few seconds.
    void suspect(ExitCause cause, std::string message);
    /// Passes on the last output, and works out how the command ended from a status as wait() gives it.
    Exit conclude(int status);
    void finish(Exit exit);
    /// Whether something that the command left running still has its output open.
    bool hasOpenOutput() const;
    void abort(const Error& cause) override { emit failed(cause); }

signals:
    void output(paddock::session::Stream stream, const std::string& bytes);
    void resized(paddock::session::Size size);
    void stopped();
    void rang();
    /// The program would like this text on the user's clipboard.
    void offersClipboard(const std::string& text);
    /// Its standard input is a pipe, yet it has set its terminal up to read keys, as a pager does.
    void wantsKeys();
    /// A sentence for whoever started the command.
    void notice(const std::string& message);
    void finished();
    /// Its input or output met an exception, so its screen can no longer be trusted.
    void failed(const paddock::Error& cause);

private:
    struct Output {
        sys::UniqueFd fd;
        loop::FdWatch readable;
    };
    void watchOutput(Stream stream, sys::UniqueFd fd);
    /// Returns how many bytes it passed on.
    std::size_t readOutput(Stream stream);
    void ring(std::string words);
    Output& outputOf(Stream stream) { return m_outputs.at(static_cast<std::size_t>(stream)); }

    std::string m_id = sys::randomHex(8);
    Options m_options;
    std::function<void(int)> m_sendSignal;
    std::optional<terminal::OuterTerminal> m_screen;
    std::array<Output, 4> m_outputs;
    std::unique_ptr<InputQueue> m_keys;
    std::unique_ptr<InputQueue> m_stdin;
    QTimer m_timeout{this};
    std::chrono::steady_clock::time_point m_started = std::chrono::steady_clock::now();
    std::optional<std::chrono::steady_clock::time_point> m_heldSince;
    std::chrono::steady_clock::time_point m_quietUntil;
    std::string m_bellWords;
    int m_bells = 0;
    bool m_paused = false;
    bool m_stopped = false;
    bool m_wantsKeys = false;
    bool m_concluded = false;
    Exit m_ending; ///< Collects denials and the cause.
    struct Suspicion {
        ExitCause cause{};
        std::string message;
        std::chrono::steady_clock::time_point until;
    } m_suspicion;
    std::optional<Exit> m_exit;
};

} // namespace paddock::session
