#include "core/isolation/backend/session.h"

#include "core/base/sys/files.h"

#include <algorithm>
#include <csignal>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

namespace paddock::session {
namespace {

constexpr std::size_t mostDenials = 100;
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

Session::Session(Options options, std::function<void(int)> sendSignal)
    : m_options(options), m_sendSignal(std::move(sendSignal))
{
    if (options.terminal)
        m_screen.emplace(options.terminal->rows, options.terminal->cols);
    if (options.colors)
        setColors(*options.colors);
    // A timer's interval ends at about 24 days, so a longer limit takes several rounds.
    const auto wait = [this] {
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(m_started + *m_options.timeout -
                                                                       std::chrono::steady_clock::now());
        if (left.count() > 0)
            return m_timeout.start(std::min<std::chrono::milliseconds>(left, std::chrono::hours(24)));
        blame(ExitCause::Timeout, "the command was ended because it ran past its time limit");
        signal(wire::Signal::killTree);
    };
    m_timeout.setSingleShot(true);
    m_timeout.setTimerType(Qt::PreciseTimer);
    connect(&m_timeout, &QTimer::timeout, this, wait);
    if (options.timeout)
        m_timeout.start(0);
}

void Session::holdClock(bool held)
{
    const auto now = std::chrono::steady_clock::now();
    if (!m_options.timeout || m_concluded)
        return;
    *m_options.timeout += std::chrono::ceil<std::chrono::milliseconds>(now - m_heldSince.value_or(now));
    m_heldSince = held ? std::optional(now) : std::nullopt;
    if (held)
        m_timeout.stop();
    else
        m_timeout.start(0);
}

void Session::describeStreams(wire::Spawn& request) const
{
    request.rows = m_screen ? m_screen->rows() : 0;
    request.cols = m_screen ? m_screen->cols() : 0;
    request.pipes = m_screen ? m_options.pipes : 0b111;
    request.mergeStderr = m_options.mergeStderr;
}

Result<> Session::adopt(std::vector<sys::UniqueFd> fds)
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
            m_keys = std::make_unique<InputQueue>(*this, TRY(sys::duplicate(fds[at].get())));
        if (streams[at] == Stream::Stdin)
            m_stdin = std::make_unique<InputQueue>(*this, std::move(fds[at]));
        else
            watchOutput(streams[at], std::move(fds[at]));
    }
    return {};
}

void Session::watchOutput(Stream stream, sys::UniqueFd fd)
{
    Output& source = outputOf(stream);
    source.fd = std::move(fd);
    source.readable = {source.fd.get(), loop::FdWatch::Ready::ToRead, [this, stream] { readOutput(stream); },
                       this};
    source.readable.setEnabled(!m_paused);
}

std::size_t Session::readOutput(Stream stream)
{
    Output& source = outputOf(stream);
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
            emit wantsKeys();
        }
        auto fed = m_screen->feed(bytes);
        // A program that asks without ever reading the answers gets no more of them.
        if (!fed.replies.empty() && m_keys->queuedBytes() < buffer.size())
            m_keys->write(std::move(fed.replies), [](const Result<>&) {});
        if (fed.bell)
            ring(std::move(fed.call));
        if (!fed.clipboard.empty())
            emit offersClipboard(fed.clipboard);
        bytes = std::move(fed.output);
    }
    if (!bytes.empty())
        emit output(stream, bytes);
    return count;
}

void Session::ring(std::string words)
{
    const auto now = std::chrono::steady_clock::now();
    if (now < m_quietUntil)
        return;
    m_quietUntil = now + std::chrono::seconds(1);
    m_bellWords = std::move(words);
    ++m_bells;
    emit rang();
}

void Session::write(std::string bytes, loop::Done<> done, bool asKeys)
{
    if (m_stopped)
        signal(SIGCONT);
    if (InputQueue* input = m_stdin && !asKeys ? m_stdin.get() : m_keys.get())
        input->write(std::move(bytes), std::move(done));
    else
        done(fail(Error::Code::State, "the command has ended"));
}

void Session::resize(Size size)
{
    if (!m_screen || m_concluded || (size.rows == m_screen->rows() && size.cols == m_screen->cols()))
        return;
    m_screen->resize(size.rows, size.cols);
    const winsize clamped{static_cast<unsigned short>(m_screen->rows()),
                          static_cast<unsigned short>(m_screen->cols()), 0, 0};
    ::ioctl(outputOf(Stream::Terminal).fd.get(), TIOCSWINSZ, &clamped);
    emit resized({clamped.ws_row, clamped.ws_col});
}

void Session::setColors(Colors colors)
{
    if (m_screen)
        m_screen->setColors(colors.foreground, colors.background);
}

void Session::close(Stream stream)
{
    if (stream == Stream::Stdin && m_stdin)
        m_stdin->close();
    if (stream == Stream::Stdout || stream == Stream::Stderr) {
        outputOf(stream).readable = {};
        outputOf(stream).fd.reset();
    }
}

void Session::signal(int number)
{
    if (m_concluded)
        return;
    m_sendSignal(number);
    // A stopped command would not act on a request to end.
    if (m_stopped && (number == SIGHUP || number == SIGTERM))
        m_sendSignal(SIGCONT);
    if (number == SIGCONT)
        m_stopped = false;
}

void Session::setPaused(bool paused)
{
    m_paused = paused && !m_concluded;
    for (auto& source : m_outputs)
        source.readable.setEnabled(!m_paused);
}

void Session::noteStopped()
{
    // A full-screen program restores the terminal just before it stops.
    for (std::size_t read = 0, count = 1;
         count > 0 && read < lastOutputBytes && outputOf(Stream::Terminal).fd; read += count)
        count = readOutput(Stream::Terminal);
    m_stopped = true;
    emit stopped();
}

void Session::noteDenial(Denial denial)
{
    auto& denials = m_ending.denials;
    if (m_exit || denials.size() >= mostDenials ||
        std::ranges::find(denials, denial.target, &Denial::target) != denials.end())
        return;
    emit notice("denied " + denial.target + " (" + denial.reason + ")");
    denials.push_back(std::move(denial));
}

void Session::blame(ExitCause cause, std::string message)
{
    if (!m_ending.cause && !m_concluded) {
        m_ending.cause = cause;
        m_ending.errorMessage = std::move(message);
    }
}

void Session::suspect(ExitCause cause, std::string message)
{
    m_suspicion = {cause, std::move(message), std::chrono::steady_clock::now() + std::chrono::seconds(5)};
}

Exit Session::conclude(int status)
{
    for (const auto stream : {Stream::Stdout, Stream::Stderr, Stream::Terminal})
        for (std::size_t read = 0, count = 1; count > 0 && read < lastOutputBytes && outputOf(stream).fd;
             read += count)
            count = readOutput(stream);
    if (status != 0 && std::chrono::steady_clock::now() < m_suspicion.until)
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
    setPaused(false);

    Exit exit = m_ending;
    exit.code = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    if (exit.cause == ExitCause::Timeout)
        exit.code = 124;
    // A command that was cut short has failed, even if it ended in good order.
    if (exit.cause == ExitCause::DiskFull && exit.code == 0)
        exit.code = 1;
    exit.duration =
        std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::steady_clock::now() - m_started);
    return exit;
}

void Session::finish(Exit exit)
{
    exit.denials = m_ending.denials;
    m_exit = std::move(exit);
    emit finished();
}

bool Session::hasOpenOutput() const
{
    return std::ranges::any_of(m_outputs, [](const Output& source) { return static_cast<bool>(source.fd); });
}

} // namespace paddock::session
