#pragma once

#include "core/base/terminal/outer_terminal.h"
#include "core/supervisor/runner/input_queue.h"
#include "core/supervisor/runner/uplink.h"

#include <array>

namespace paddock::runner {

/// One command in a sandbox: its terminal's screen and its pipes.
class Command {
public:
    using Stream = session::Stream;
    using ExitCause = session::ExitCause;

    struct Hooks {
        /// Takes a signal's number, or wire::Signal::killTree.
        std::function<void(int)> sendSignal;
        std::function<void()> onOutput;
    };
    Command(Loop& loop, Uplink& uplink, const Spawn& order, Hooks hooks);

    /// With all that a new daemon needs to know.
    const Presence::Command& facts() const { return m_facts; }
    /// Empty if the command has no terminal.
    std::optional<session::Screen> screen() const;

    // For its clients; see orders.h.
    void write(std::string bytes, InputQueue::OnWritten done, bool asKeys);
    void resize(session::Size size);
    void setColors(session::Colors colors);
    void close(Stream stream);
    void signal(int number);
    void setPaused(bool paused);
    Glance::Reply glance(const std::vector<std::string>& ready) const;
    void draw(std::string_view bytes);

    /// Fills in what init needs to know about the streams.
    void describeStreams(wire::Spawn& request) const;
    /// Takes the descriptors that came with Spawned, and checks them. Output follows on the main loop.
    Result<> adopt(Fds fds);
    /// Reads output only while it is not paused, and the uplink takes it.
    void updateWatches();
    /// While it is held, time does not count against the timeout.
    void holdClock(bool held);
    void note(CommandNote::Kind kind, std::string text = {});
    void noteStopped();
    void noteDenial(session::Denial denial);
    /// Says why the command is about to end, or may. The first cause stands.
    void blame(ExitCause cause, std::string message);
    /// The same, but it counts only if the command fails within the next few seconds.
    void suspect(ExitCause cause, std::string message);
    /// Passes on the last output, and works out how the command ended from a status as wait() gives it.
    session::Exit conclude(int status);
    /// Whether something that the command left running still has its output open.
    bool hasOpenOutput() const;

private:
    struct Source {
        sys::UniqueFd fd;
        Watch readable;
    };
    void awaitTimeout();
    /// Returns how many bytes it read.
    std::size_t readOutput(Stream stream);
    void passOn(Stream stream, std::string bytes);
    void answer(std::string bytes);
    void ring(std::string words);
    Source& outputOf(Stream stream) { return m_outputs.at(static_cast<std::size_t>(stream)); }

    Loop& m_loop;
    Uplink& m_uplink;
    Presence::Command m_facts;
    session::Streams m_streams;
    Hooks m_hooks;
    std::optional<terminal::OuterTerminal> m_screen;
    std::array<Source, 4> m_outputs;
    std::unique_ptr<InputQueue> m_keys;
    std::unique_ptr<InputQueue> m_stdin;
    Timer m_timeout;
    Loop::Clock::time_point m_started = Loop::Clock::now();
    std::optional<Loop::Clock::time_point> m_heldSince;
    Loop::Clock::time_point m_quietUntil;
    std::uint64_t m_shownBytes = 0;
    bool m_paused = false;
    bool m_stopped = false;
    bool m_wantsKeys = false;
    bool m_concluded = false;
    session::Exit m_ending; ///< Collects denials and the cause.
    struct Suspicion {
        ExitCause cause{};
        std::string message;
        Loop::Clock::time_point until;
    } m_suspicion;
};

} // namespace paddock::runner
