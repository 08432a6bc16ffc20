#pragma once

#include "core/supervisor/backend/runner_link.h"

#include <QObject>
#include <deque>

namespace paddock::session {

struct Options : Streams {
    /// Gets the notices until the command has started, which a command rule can put off. May be empty.
    std::function<void(const std::string&)> onEarlyNotice;
    /// For the main command to begin with. With `promptIsArgument` it has it, and otherwise it is to be
    /// typed.
    std::string prompt;
    bool promptIsArgument = false;
};

/// One piece of a command's output.
struct Chunk : runner::Output {
    std::int64_t time = 0;
    backend::Receipt receipt; ///< Hold it until the bytes are safe from the daemon's death.
};

/// One command in a sandbox, whose terminal and pipes the runner has. It lives on the main loop.
class Session : public QObject {
    Q_OBJECT

public:
    Session(std::shared_ptr<backend::RunnerLink> runner, runner::Presence::Command facts,
            Options options = {});

    const std::string& id() const { return m_facts.session; }
    const std::string& program() const { return m_facts.program; }
    bool isMain() const { return m_facts.main; }
    bool isUnattended() const { return m_facts.unattended; }
    /// Its standard input is not its terminal.
    bool readsPipe() const { return m_facts.readsPipe; }
    /// See Options. Empty after an adoption.
    const std::string& prompt() const { return m_prompt; }
    bool promptIsArgument() const { return m_promptIsArgument; }
    std::int64_t started() const { return m_facts.started; }
    /// Empty if the command has no terminal.
    const std::optional<Size>& terminal() const { return m_facts.terminal; }
    /// Once it has ended, unless its runner died.
    const std::optional<Screen>& lastScreen() const { return m_lastScreen; }
    const std::optional<Exit>& exit() const { return m_exit; }
    /// Known earlier, once it is concluded, but without what became of its sandbox.
    const Exit& ownExit() const { return m_ownExit; }
    /// How often it has rung the bell, counting once a second at most, and the words of the last time.
    int bells() const { return m_bells; }
    const std::string& bellWords() const { return m_bellWords; }
    /// How many bytes its standard input has been given, if that is a pipe, and how many it has written.
    std::uint64_t inputBytes() const { return m_facts.input; }
    std::uint64_t outputBytes() const { return m_facts.output; }

    // For clients.
    /// To standard input, or with `asKeys` to the terminal even if standard input is a pipe.
    void write(std::string bytes, loop::Done<> done, bool asKeys = false);
    void resize(Size size) { m_runner->send(runner::Resize{m_facts.id, size}); }
    void setColors(Colors colors) { m_runner->send(runner::SetColors{m_facts.id, colors}); }
    void close(Stream stream) { m_runner->send(runner::CloseStream{m_facts.id, stream}); }
    /// Takes a signal's number, or wire::Signal::killTree.
    void signal(int number) { m_runner->send(runner::SignalCommand{m_facts.id, number}); }
    /// While paused no output is read, so the command waits as it would for a slow pipe.
    void setPaused(bool paused);
    /// For a command with a terminal. The screen shows all the output that came before `done` runs.
    void repaint(std::function<void(const Screen&)> done);

    void glance(std::vector<std::string> ready, loop::Done<runner::Glance::Reply> done)
    {
        m_runner->call(runner::Glance{m_facts.id, std::move(ready)}, std::move(done));
    }
    void draw(std::string bytes) { m_runner->send(runner::Draw{m_facts.id, std::move(bytes)}); }

    /// It began under an earlier daemon.
    bool isAdopted() const { return m_adopted; }
    /// Whether output that the runner has kept may still be on its way.
    bool awaitsReplay() const { return m_backlog.has_value() && !m_concluded; }
    /// What has come since the adoption, for the client that was cut off. Only the first caller gets it.
    std::deque<Chunk> takeBacklog();

    // For the sandbox's run.
    /// Keeps a backlog from now on.
    void markAdopted();
    void take(Chunk piece);
    void take(const runner::CommandNote& note);
    void noteResized(Size size);
    void conclude(Exit exit, std::optional<Screen> screen, backend::Receipt receipt);
    void finish(Exit exit);
    /// For the report of its end, while that is being passed on.
    const backend::Receipt& endReceipt() const { return m_end; }

signals:
    void output(paddock::session::Stream stream, const std::string& bytes);
    /// The same, for those who must not lose or repeat a byte.
    void chunk(const paddock::session::Chunk& chunk);
    /// What is being written to it.
    void typed(const std::string& bytes);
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

private:
    std::shared_ptr<backend::RunnerLink> m_runner;
    runner::Presence::Command m_facts;
    std::optional<std::deque<Chunk>> m_backlog;
    backend::Receipt m_end;
    std::optional<Screen> m_lastScreen;
    std::string m_prompt;
    bool m_promptIsArgument = false;
    std::string m_bellWords;
    int m_bells = 0;
    bool m_paused = false;
    bool m_adopted = false;
    bool m_concluded = false;
    Exit m_ownExit;
    std::optional<Exit> m_exit;
};

} // namespace paddock::session
