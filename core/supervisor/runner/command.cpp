#include "core/supervisor/runner/command.h"

#include "core/base/sys/files.h"
#include "core/base/terminal/input_rows.h"
#include "core/base/terminal/screen.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <csignal>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

namespace paddock::runner {
namespace {

constexpr std::size_t mostDenials = 100;
constexpr std::size_t mostUnreadAnswers = 64 << 10;
/// The most that a pipe can hold. What comes after that was written by something still running.
constexpr std::size_t lastOutputBytes = 1 << 20;

/// Init is inside the sandbox, so what it hands over is checked before the main loop reads it.
Result<> requireStream(int fd, bool terminal)
{
    unsigned number = 0;
    const mode_t mode = TRY(sys::statAt(fd)).st_mode;
    if (terminal ? !S_ISCHR(mode) || ::ioctl(fd, TIOCGPTN, &number) < 0 : !S_ISFIFO(mode))
        return fail(Error::Code::Protocol,
                    "the sandbox handed over something that is not a terminal or a pipe");
    return sys::setNonBlocking(fd);
}

} // namespace

Command::Command(Loop& loop, Uplink& uplink, const Spawn& order, Hooks hooks)
    : m_loop(loop), m_uplink(uplink), m_facts{.id = order.request.id,
                                              .session = order.session,
                                              .program = order.request.argv.at(0),
                                              .main = order.request.main,
                                              .started = text::nowMs(),
                                              .readsPipe = order.streams.readsPipe(),
                                              .unattended = order.streams.unattended},
      m_streams(order.streams), m_hooks(std::move(hooks)), m_timeout(loop, [this] { awaitTimeout(); })
{
    if (m_streams.terminal) {
        m_screen.emplace(m_streams.terminal->rows, m_streams.terminal->cols);
        m_facts.terminal = {m_screen->rows(), m_screen->cols()};
    }
    if (m_streams.colors)
        setColors(*m_streams.colors);
    if (m_streams.timeout)
        m_timeout.start({});
}

void Command::awaitTimeout()
{
    using std::chrono::milliseconds;
    // In rounds, since a limit may be longer than the clock can count.
    const auto left = m_streams.timeout.value_or(milliseconds()) -
                      std::chrono::floor<milliseconds>(Loop::Clock::now() - m_started);
    if (left.count() > 0)
        return m_timeout.start(std::min<milliseconds>(left, std::chrono::hours(24)));
    blame(ExitCause::Timeout, "the command was ended because it ran past its time limit");
    signal(wire::Signal::killTree);
}

std::optional<session::Screen> Command::screen() const
{
    if (!m_screen)
        return std::nullopt;
    return session::Screen{{m_screen->rows(), m_screen->cols()}, m_screen->repaint()};
}

void Command::note(CommandNote::Kind kind, std::string text)
{
    m_uplink.send(CommandNote{m_facts.id, kind, std::move(text)});
}

void Command::holdClock(bool held)
{
    const auto now = Loop::Clock::now();
    if (!m_streams.timeout || m_concluded)
        return;
    *m_streams.timeout += std::chrono::ceil<std::chrono::milliseconds>(now - m_heldSince.value_or(now));
    m_heldSince = held ? std::optional(now) : std::nullopt;
    if (held)
        m_timeout.stop();
    else
        m_timeout.start({});
}

void Command::describeStreams(wire::Spawn& request) const
{
    request.rows = m_screen ? m_screen->rows() : 0;
    request.cols = m_screen ? m_screen->cols() : 0;
    request.pipes = m_screen ? m_streams.pipes : 0b111;
    request.mergeStderr = m_streams.mergeStderr;
}

Result<> Command::adopt(Fds fds)
{
    wire::Spawn request;
    describeStreams(request);
    std::vector<Stream> streams;
    if (m_screen)
        streams.push_back(Stream::Terminal);
    for (const int number : {0, 1, 2})
        if (request.hasPipe(number))
            streams.push_back(static_cast<Stream>(number));
    if (fds.size() != streams.size())
        return fail(Error::Code::Protocol, "the sandbox handed over the wrong number of streams");

    for (std::size_t at = 0; at < fds.size(); ++at) {
        TRY(requireStream(fds[at].get(), streams[at] == Stream::Terminal));
        if (streams[at] == Stream::Terminal)
            m_keys = std::make_unique<InputQueue>(m_loop, TRY(sys::duplicate(fds[at].get())));
        if (streams[at] == Stream::Stdin) {
            m_stdin = std::make_unique<InputQueue>(m_loop, std::move(fds[at]));
            continue;
        }
        Source& source = outputOf(streams[at]);
        source.fd = std::move(fds[at]);
        source.readable = {m_loop, source.fd.get(), POLLIN, [this, stream = streams[at]] {
                               readOutput(stream);
                               updateWatches();
                           }};
    }
    updateWatches();
    return {};
}

void Command::updateWatches()
{
    const bool reads = m_concluded || (!m_paused && m_uplink.takesOutputOf(m_facts.id));
    for (const auto& source : m_outputs)
        source.readable.setEnabled(reads);
}

std::size_t Command::readOutput(Stream stream)
{
    Source& source = outputOf(stream);
    std::array<char, 65536> buffer;
    const auto count = sys::retry([&] { return ::read(source.fd.get(), buffer.data(), buffer.size()); });
    if (count <= 0) {
        if (count == 0 || errno != EAGAIN) {
            source.readable = {};
            source.fd.reset();
        }
        return 0;
    }
    // What the command left running in the background may go on writing, to nobody.
    if (m_concluded)
        return count;
    std::string bytes(buffer.data(), count);
    if (stream == Stream::Terminal) {
        if (termios modes{}; m_stdin && !m_wantsKeys && ::tcgetattr(source.fd.get(), &modes) == 0 &&
                             (modes.c_lflag & (ICANON | ECHO)) != (ICANON | ECHO)) {
            m_wantsKeys = true;
            note(CommandNote::Kind::WantsKeys);
        }
        auto fed = m_screen->feed(bytes);
        answer(std::move(fed.replies));
        if (fed.bell)
            ring(std::move(fed.call));
        if (!fed.clipboard.empty())
            note(CommandNote::Kind::Clipboard, std::move(fed.clipboard));
        bytes = std::move(fed.output);
    }
    passOn(stream, std::move(bytes));
    return count;
}

void Command::passOn(Stream stream, std::string bytes)
{
    if (const std::size_t size = bytes.size(); size > 0) {
        m_uplink.report(Output{m_facts.id, stream, m_facts.output, m_shownBytes, std::move(bytes)});
        m_facts.output += size;
        m_shownBytes += stream == Stream::Terminal ? size : 0;
        m_hooks.onOutput();
    }
}

void Command::answer(std::string bytes)
{
    // A program that asks without ever reading the answers gets no more of them.
    if (!bytes.empty() && m_keys && m_keys->queuedBytes() < mostUnreadAnswers)
        m_keys->write(std::move(bytes), [](const Result<>&) {});
}

Glance::Reply Command::glance(const std::vector<std::string>& ready) const
{
    if (!m_screen)
        return {};
    const terminal::Screen& shown = m_screen->screen();
    auto rows = terminal::rowsAroundCursor(shown);
    const bool isReady = std::ranges::any_of(
        ready, [&](const std::string& pattern) { return terminal::matchesRows(pattern, rows); });
    return {std::move(rows), isReady, shown.modes().bracketedPaste, text::trim(shown.text()).empty()};
}

void Command::draw(std::string_view bytes)
{
    if (m_screen && !m_concluded)
        passOn(Stream::Terminal, m_screen->feed(bytes).output);
}

void Command::ring(std::string words)
{
    const auto now = Loop::Clock::now();
    if (now < m_quietUntil)
        return;
    m_quietUntil = now + std::chrono::seconds(1);
    note(CommandNote::Kind::Bell, std::move(words));
}

void Command::write(std::string bytes, InputQueue::OnWritten done, bool asKeys)
{
    if (m_stopped)
        signal(SIGCONT);
    const std::size_t size = bytes.size();
    InputQueue* input = m_stdin && !asKeys ? m_stdin.get() : m_keys.get();
    if (!input)
        done(fail(Error::Code::State, "the command has ended"));
    else if (input->write(std::move(bytes), std::move(done)) && input == m_stdin.get())
        m_facts.input += size;
}

void Command::resize(session::Size size)
{
    if (!m_screen || m_concluded || (size.rows == m_screen->rows() && size.cols == m_screen->cols()))
        return;
    m_screen->resize(size.rows, size.cols);
    const winsize clamped{static_cast<unsigned short>(m_screen->rows()),
                          static_cast<unsigned short>(m_screen->cols()), 0, 0};
    ::ioctl(outputOf(Stream::Terminal).fd.get(), TIOCSWINSZ, &clamped);
    m_facts.terminal = {clamped.ws_row, clamped.ws_col};
    m_uplink.report(Resized{m_facts.id, *m_facts.terminal});
    m_uplink.flush();
}

void Command::setColors(session::Colors colors)
{
    if (m_screen)
        answer(m_screen->setColors(colors.foreground, colors.background));
}

void Command::close(Stream stream)
{
    if (stream == Stream::Stdin && m_stdin)
        m_stdin->close();
    if (stream == Stream::Stdout || stream == Stream::Stderr) {
        outputOf(stream).readable = {};
        outputOf(stream).fd.reset();
    }
}

void Command::signal(int number)
{
    if (m_concluded)
        return;
    m_hooks.sendSignal(number);
    // A stopped command would not act on a request to end.
    if (m_stopped && (number == SIGHUP || number == SIGTERM))
        m_hooks.sendSignal(SIGCONT);
    if (number == SIGCONT)
        m_stopped = false;
}

void Command::setPaused(bool paused)
{
    m_paused = paused;
    updateWatches();
}

void Command::noteStopped()
{
    // A full-screen program restores the terminal just before it stops.
    for (std::size_t read = 0, count = 1;
         count > 0 && read < lastOutputBytes && outputOf(Stream::Terminal).fd; read += count)
        count = readOutput(Stream::Terminal);
    m_stopped = true;
    note(CommandNote::Kind::Stopped);
}

void Command::noteDenial(session::Denial denial)
{
    auto& denials = m_ending.denials;
    if (m_concluded || denials.size() >= mostDenials ||
        std::ranges::find(denials, denial.target, &session::Denial::target) != denials.end())
        return;
    note(CommandNote::Kind::Notice, "denied " + denial.target + " (" + denial.reason + ")");
    denials.push_back(std::move(denial));
}

void Command::blame(ExitCause cause, std::string message)
{
    if (!m_ending.cause && !m_concluded) {
        m_ending.cause = cause;
        m_ending.errorMessage = std::move(message);
    }
}

void Command::suspect(ExitCause cause, std::string message)
{
    m_suspicion = {cause, std::move(message), Loop::Clock::now() + std::chrono::seconds(5)};
}

session::Exit Command::conclude(int status)
{
    for (const auto stream : {Stream::Stdout, Stream::Stderr, Stream::Terminal})
        for (std::size_t read = 0, count = 1; count > 0 && read < lastOutputBytes && outputOf(stream).fd;
             read += count)
            count = readOutput(stream);
    if (status != 0 && Loop::Clock::now() < m_suspicion.until)
        blame(m_suspicion.cause, m_suspicion.message);
    if (WIFSIGNALED(status)) {
        const char* name = ::sigabbrev_np(WTERMSIG(status));
        blame(ExitCause::Signal,
              "the command was ended by " +
                  (name ? std::string("SIG") + name : "signal " + std::to_string(WTERMSIG(status))));
    }
    m_concluded = true;
    m_timeout.stop();
    m_stdin.reset();
    m_keys.reset();
    updateWatches();

    session::Exit exit = m_ending;
    exit.code = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    if (exit.cause == ExitCause::Timeout)
        exit.code = 124;
    // A command that was cut short has failed, even if it ended in good order.
    if (exit.cause == ExitCause::DiskFull && exit.code == 0)
        exit.code = 1;
    exit.duration = std::chrono::duration_cast<std::chrono::milliseconds>(Loop::Clock::now() - m_started);
    return exit;
}

bool Command::hasOpenOutput() const
{
    return std::ranges::any_of(m_outputs, [](const Source& source) { return static_cast<bool>(source.fd); });
}

} // namespace paddock::runner
