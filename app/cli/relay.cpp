#include "app/cli/relay.h"

#include "app/cli/daemon_link.h"
#include "core/base/sys/files.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <poll.h>
#include <span>
#include <unistd.h>
#include <utility>

namespace paddock::cli {
namespace {

constexpr std::array relayedSignals{SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1,
                                    SIGUSR2, SIGALRM, SIGTSTP, SIGCONT, SIGWINCH};
constexpr char detachKey = '\x1c';

std::atomic<std::uint64_t> pendingSignals = 0;
std::atomic<bool> interruptedByTerminal = false;

/// Without SA_RESTART, so that a signal also gets through while a write waits for a slow reader.
void catchSignal(int number)
{
    struct sigaction action{};
    action.sa_flags = SA_SIGINFO;
    action.sa_sigaction = [](int caught, siginfo_t* info, void*) {
        pendingSignals |= 1ULL << caught;
        if (caught == SIGINT && info->si_code == SI_KERNEL)
            interruptedByTerminal = true;
    };
    struct sigaction before{};
    ::sigaction(number, &action, &before);
    // As under nohup.
    if (before.sa_handler == SIG_IGN)
        ::sigaction(number, &before, nullptr);
}

/// Polls, but not if a signal has come since the last look.
void pollUnlessSignalled(std::span<pollfd> watched)
{
    sigset_t all;
    sigset_t before;
    ::sigfillset(&all);
    ::sigprocmask(SIG_SETMASK, &all, &before);
    if (pendingSignals == 0)
        ::ppoll(watched.data(), watched.size(), nullptr, &before);
    ::sigprocmask(SIG_SETMASK, &before, nullptr);
}

bool outputsAreOneFile()
{
    const auto out = sys::statAt(STDOUT_FILENO);
    const auto err = sys::statAt(STDERR_FILENO);
    return out && err && out->st_dev == err->st_dev && out->st_ino == err->st_ino;
}

} // namespace

Relay::Relay(client::Connection& daemon, Mode mode)
    : m_daemon(daemon), m_mode(mode), m_terminal(mode != Mode::Capture && ::isatty(STDOUT_FILENO) != 0),
      m_interactive(m_terminal && ::isatty(STDIN_FILENO) != 0)
{}

template <typename M>
void Relay::tell(M params, std::function<void(const Result<api::Empty>&)> onReply)
{
    params.session = m_session;
    // If the daemon has gone, the next read says so.
    ignore(m_daemon.post(params, std::move(onReply)));
}

api::SessionOptions Relay::sessionOptions() const
{
    api::SessionOptions options{.mergeStderr = m_mode != Mode::Capture && outputsAreOneFile(),
                                .attach = true};
    if (m_terminal) {
        options.terminal = terminalSize();
        if (!m_interactive)
            options.pipes.push_back(api::Pipe::Stdin);
        options.pipes.push_back(api::Pipe::Stderr);
    }
    return options;
}

Result<std::optional<api::Exit>> Relay::follow(const std::string& session)
{
    m_session = session;
    ::signal(SIGPIPE, SIG_IGN);
    for (const int number : relayedSignals)
        catchSignal(number);
    takeKeyboard();
    // The window may have been resized while the sandbox was starting.
    if (m_terminal)
        tell(api::SessionResize{.terminal = terminalSize()});
    bool isFirst = true;
    auto going = acrossDaemons(m_daemon, [&]() -> Result<> {
        m_daemon.onNotified([this](const api::Notification& arrived) { onNotification(arrived); });
        if (!std::exchange(isFirst, false))
            TRY(rejoin());
        return relay();
    });
    m_daemon.onNotified({});
    m_screen.restore();
    for (const int number : {SIGINT, SIGTERM, SIGTSTP})
        ::signal(number, SIG_DFL);
    TRY(std::move(going));
    if (m_writeError)
        return fail(*m_writeError);
    return m_exit;
}

Result<> Relay::relay()
{
    while (!m_exit && !m_detached) {
        // With the daemon gone, signals and keys wait for the next.
        const bool isCutOff = sys::waitFor(m_daemon.fd(), 0, 0);
        if (!isCutOff)
            forwardSignals();
        // Reading a terminal from the background would stop this process.
        const bool wantsInput = !m_inputEnded && !m_inputRefused && m_unconfirmed.size() < 4 &&
                                (::isatty(STDIN_FILENO) == 0 || ownsTerminal());
        const bool wantsKeys = m_keyboard && m_screen.isRaw();
        std::array<pollfd, 3> watched{{{m_daemon.fd(), POLLIN, 0},
                                       {wantsInput ? STDIN_FILENO : -1, POLLIN, 0},
                                       {wantsKeys ? m_keyboard.get() : -1, POLLIN, 0}}};
        if (!isCutOff && !m_daemon.hasMessage() && !m_detached)
            pollUnlessSignalled(watched);
        for (const pollfd& input : std::span(watched).subspan(1))
            if (input.revents != 0 && (watched[0].revents & POLLHUP) == 0)
                readInput(input.fd);
        if (isCutOff || watched[0].revents != 0 || m_daemon.hasMessage())
            TRY(m_daemon.dispatch());
    }
    return {};
}

Result<> Relay::rejoin()
{
    const bool owns = m_mode != Mode::Attach;
    const auto attached =
        m_daemon.call(api::SessionAttach{m_session, owns ? std::optional(m_received) : std::nullopt});
    if (!attached && attached.error().code() == Error::Code::NotFound)
        return fail(Error::Code::State,
                    "the command ended with the daemon; `paddock ls` lists what was kept");
    if (!attached)
        return fail(attached.error());
    m_exit = attached->exit;
    if (m_exit && owns && !m_terminal && m_received > 0)
        return fail(Error::Code::State, "the daemon went away after the command had ended with status " +
                                            std::to_string(m_exit->outcome.exitCode) +
                                            ", so the last of its output may be missing");
    if (attached->terminal && (!owns || (m_exit && m_terminal)))
        repaint(attached->screen);

    // A viewer that comes back does not take the size from whoever typed last.
    if (m_terminal && owns)
        tell(api::SessionResize{.terminal = terminalSize()});

    m_inputRefused = false;
    auto unconfirmed = std::exchange(m_unconfirmed, {});
    // A terminal does not count its keys, and one that came twice would do more harm than one that is lost.
    if (!owns || m_interactive)
        return {};
    auto arrived = attached->input - std::exchange(m_confirmed, attached->input);
    for (std::string& bytes : unconfirmed) {
        const auto skipped = std::clamp<std::int64_t>(arrived, 0, std::ssize(bytes));
        arrived -= skipped;
        if (!bytes.erase(0, skipped).empty())
            sendInput(std::move(bytes));
    }
    if (m_inputEnded)
        tell(api::SessionClose{.stream = api::Pipe::Stdin});
    if (m_broken[STDOUT_FILENO])
        tell(api::SessionClose{.stream = api::Pipe::Stdout});
    if (m_broken[STDERR_FILENO])
        tell(api::SessionClose{.stream = api::Pipe::Stderr});
    return {};
}

Result<api::Exit> Relay::followToEnd(const std::string& session)
{
    if (auto exit = TRY(follow(session)))
        return std::move(*exit);
    return fail(Error::Code::State, "the command is still running");
}

void Relay::passOnInterrupt(const api::Outcome& outcome) const
{
    if (outcome.exitCode != 128 + SIGINT || !outcome.error)
        return;
    // In raw mode the terminal sent no signal, so the rest of this process's group has yet to get it.
    if (m_typedInterrupt || interruptedByTerminal)
        ::kill(m_typedInterrupt ? 0 : ::getpid(), SIGINT);
}

void Relay::takeKeyboard()
{
    if (m_interactive || m_keyboard)
        m_screen.makeRaw(m_interactive ? STDIN_FILENO : m_keyboard.get());
}

void Relay::repaint(const api::Screen& screen)
{
    if (m_terminal) {
        // Scrolls what was there into the scrollback, which leaves a blank screen to paint on.
        m_screen.restore();
        write(STDOUT_FILENO, "\x1b[999H" + std::string(terminalSize().rows, '\n') + "\x1b[H");
        takeKeyboard();
        m_screen.observe(screen.repaint.data);
    }
    write(STDOUT_FILENO, screen.repaint.data);
}

void Relay::onNotification(const api::Notification& arrived)
{
    const auto isOurs = [this](const auto& notification) {
        return notification && notification->session == m_session;
    };
    if (const auto output = arrived.as<api::SessionOutput>(); isOurs(output)) {
        m_received += std::ssize(output->data.data);
        if (output->stream == api::OutputStream::Terminal && m_terminal)
            m_screen.observe(output->data.data);
        write(output->stream == api::OutputStream::Stderr ? STDERR_FILENO : STDOUT_FILENO, output->data.data);
    } else if (const auto behind = arrived.as<api::SessionRepaint>(); isOurs(behind)) {
        repaint(behind->screen);
    } else if (isOurs(arrived.as<api::SessionKeys>()) && m_mode == Mode::Direct) {
        m_keyboard = sys::openAt(AT_FDCWD, "/dev/tty", O_RDWR).value_or(sys::UniqueFd());
        takeKeyboard();
    } else if (const auto notice = arrived.as<api::SessionNotice>(); isOurs(notice)) {
        m_screen.show(notice->message);
    } else if (isOurs(arrived.as<api::SessionStopped>())) {
        if (m_mode == Mode::Attach)
            m_screen.show("the command is suspended; press a key to let it go on");
        else
            suspend();
    } else if (const auto ended = arrived.as<api::SessionExit>(); isOurs(ended)) {
        m_exit = ended->exit;
    }
}

void Relay::write(int fd, std::string_view bytes)
{
    if (m_mode == Mode::Capture) {
        std::string& kept = m_captured.at(fd - 1);
        m_truncated = m_truncated || kept.size() + bytes.size() > captureLimit;
        kept += bytes.substr(0, captureLimit - kept.size());
        return;
    }
    while (!bytes.empty() && !m_broken.at(fd)) {
        const auto count = ::write(fd, bytes.data(), bytes.size());
        bool broken = count < 0 && errno != EINTR && errno != EAGAIN;
        if (broken && errno != EPIPE)
            m_writeError = Error::system(errno, "writing the command's output");
        if (count < 0 && errno == EAGAIN) {
            pollfd full{fd, POLLOUT, 0};
            pollUnlessSignalled({&full, 1});
        }
        bytes.remove_prefix(std::max<ssize_t>(count, 0));
        // A reader that never reads must not keep this process from being ended.
        if (!bytes.empty() && forwardSignals() && !sys::waitFor(fd, POLLOUT, 2000))
            broken = true;
        // The command then gets the SIGPIPE that it would have got directly.
        if (broken && m_mode == Mode::Direct)
            tell(api::SessionClose{.stream = fd == STDOUT_FILENO ? api::Pipe::Stdout : api::Pipe::Stderr});
        m_detached = m_detached || (broken && m_mode == Mode::Attach);
        m_broken.at(fd) = broken;
    }
}

void Relay::readInput(int fd)
{
    std::array<char, 65536> buffer;
    const auto count = ::read(fd, buffer.data(), buffer.size());
    if (count < 0 && (errno == EINTR || errno == EAGAIN))
        return;
    const bool asKeys = fd != STDIN_FILENO;
    if (count <= 0 && asKeys)
        return m_keyboard.reset();
    if (count <= 0) {
        m_inputEnded = true;
        if (m_mode != Mode::Attach)
            tell(api::SessionClose{.stream = api::Pipe::Stdin});
        return;
    }
    std::string_view bytes(buffer.data(), count);
    if (m_mode == Mode::Attach && m_interactive && bytes.contains(detachKey)) {
        bytes = bytes.substr(0, bytes.find(detachKey));
        m_detached = true;
    }
    if (m_screen.isRaw() && (asKeys || m_interactive))
        m_typedInterrupt = bytes.contains('\x03');
    if (asKeys)
        tell(inputOf(std::string(bytes), true));
    else
        sendInput(std::string(bytes));
}

api::SessionInput Relay::inputOf(std::string bytes, bool asKeys) const
{
    api::SessionInput input{.data = {std::move(bytes)}, .keys = asKeys};
    if (m_terminal) {
        const auto size = terminalSize();
        input.rows = size.rows;
        input.cols = size.cols;
    }
    return input;
}

void Relay::sendInput(std::string bytes)
{
    m_unconfirmed.push_back(bytes);
    tell(inputOf(std::move(bytes), false), [this](const Result<api::Empty>& written) {
        // A daemon that restarts refuses too, so those bytes are kept.
        m_inputRefused = m_inputRefused || !written;
        if (m_inputRefused)
            return;
        m_confirmed += std::ssize(m_unconfirmed.front());
        m_unconfirmed.pop_front();
    });
}

bool Relay::forwardSignals()
{
    const std::uint64_t caught = pendingSignals.exchange(0);
    bool ending = false;
    for (const int number : relayedSignals) {
        if ((caught >> number & 1) == 0)
            continue;
        if (number == SIGCONT)
            takeKeyboard();
        if ((number == SIGWINCH || number == SIGCONT) && m_terminal)
            tell(api::SessionResize{.terminal = terminalSize()});
        const bool ends = number == SIGHUP || number == SIGINT || number == SIGQUIT || number == SIGTERM;
        ending = ending || ends;
        if (m_mode == Mode::Attach)
            m_detached = m_detached || ends;
        else if (number != SIGWINCH)
            tell(api::SessionSignal{.signal = number});
    }
    return ending;
}

/// The command has stopped, so this process stops in its place, and the user's shell takes over.
void Relay::suspend()
{
    // A typed Ctrl-Z would have stopped this process's whole group.
    const pid_t target = m_screen.isRaw() ? 0 : ::getpid();
    m_screen.restore();
    ::signal(SIGTSTP, SIG_DFL);
    ::kill(target, SIGTSTP);
    catchSignal(SIGTSTP);
    pendingSignals |= 1ULL << SIGCONT;
}

} // namespace paddock::cli
