#include "app/init/init.h"

#include "app/init/engine.h"
#include "app/init/leader.h"
#include "app/init/restrict.h"
#include "app/init/sockets.h"
#include "core/base/sys/files.h"

#include <map>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

namespace paddock::init {
namespace {

/// Opens a terminal in the sandbox's own devpts. Returns the master and fills in the other side.
Result<sys::UniqueFd> openTerminal(const wire::Spawn& request, sys::UniqueFd& inner)
{
    auto master = TRY(sys::openAt(AT_FDCWD, "/dev/pts/ptmx", O_RDWR | O_NOCTTY));
    TRY(check(::unlockpt(master.get()), "unlocking a terminal"));
    inner = TRY(
        sys::ownFd(::ioctl(master.get(), TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC), "opening a terminal"));
    const winsize size{request.rows, request.cols, 0, 0};
    TRY(check(::ioctl(master.get(), TIOCSWINSZ, &size), "sizing a terminal"));
    termios modes{};
    TRY(check(::tcgetattr(inner.get(), &modes), "reading a terminal's modes"));
    modes.c_iflag |= IUTF8;
    TRY(check(::tcsetattr(inner.get(), TCSANOW, &modes), "setting a terminal's modes"));
    return master;
}

class Init {
public:
    Result<> run()
    {
        // Opened first, since the next step hands this process's files in /proc to root.
        m_oomFile = TRY(sys::openAt(AT_FDCWD, "/proc/self/oom_score_adj", O_RDWR));
        m_oomScore = std::atoi(TRY(sys::readAll(m_oomFile.get(), 16)).c_str());
        // Keeps the sandbox's other processes from reading or tracing this one, which holds the channel.
        TRY(check(::prctl(PR_SET_DUMPABLE, 0), "protecting init"));
        sigset_t signals;
        ::sigfillset(&signals);
        ::sigprocmask(SIG_SETMASK, &signals, nullptr);
        m_signals = TRY(sys::ownFd(::signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK), "watching signals"));
        m_reports = TRY(sys::makePipe());
        TRY(sys::setNonBlocking(m_reports.read.get()));
        TRY(m_engine.listen());

        std::array<pollfd, 4> watched{{{m_daemon.fd(), POLLIN, 0},
                                       {m_reports.read.get(), POLLIN, 0},
                                       {m_signals.get(), POLLIN, 0},
                                       {-1, POLLIN, 0}}};
        for (;;) {
            watched.back().fd = m_ending ? -1 : m_engine.wanted();
            sys::retry([&] { return ::poll(watched.data(), watched.size(), -1); });
            while (auto message = TRY(m_daemon.tryReceive()))
                TRY(handle(*message));
            if (watched.back().revents != 0 && !m_ending)
                startEngine();
            for (signalfd_siginfo info{}; ::read(m_signals.get(), &info, sizeof info) > 0;) {
            }
            TRY(readReports());
            if (const bool childless = TRY(reap()); childless && m_ending)
                return m_mainExit ? m_daemon.send(*m_mainExit) : Result<>{};
        }
    }

private:
    struct Command {
        pid_t leader = 0;
        bool main = false;
        bool running = false;
        std::vector<sys::UniqueFd> outerEnds; ///< Held until the command is known to run.
    };

    Result<> handle(const wire::Message& message)
    {
        if (message.kind == wire::Kind::Terminate) {
            m_ending = true;
            for (const int number : {SIGTERM, SIGHUP, SIGCONT})
                ::kill(-1, number);
        } else if (message.kind == wire::Kind::Restrict) {
            restrictAll(TRY(message.as<wire::Restrict>()));
        } else if (message.kind == wire::Kind::MakeSockets) {
            return sendSockets(m_daemon, TRY(message.as<wire::MakeSockets>()));
        } else if (message.kind == wire::Kind::Signal) {
            const auto request = TRY(message.as<wire::Signal>());
            if (const auto found = m_commands.find(request.id); found != m_commands.end()) {
                ::sigqueue(found->second.leader, relaySignal(), {.sival_int = request.number});
                ::kill(found->second.leader, SIGCONT);
            }
        } else {
            const auto request = TRY(message.as<wire::Spawn>());
            if (const auto started = spawn(request); !started)
                return m_daemon.send(wire::SpawnFailed{.id = request.id, .errnum = started.error().errnum()});
        }
        return {};
    }

    Result<> spawn(const wire::Spawn& request)
    {
        if (request.argv.empty() || m_ending)
            return fail(Error::system(ESHUTDOWN, "starting"));
        Command command{.main = request.main};
        CommandStreams streams;
        if (request.rows > 0)
            command.outerEnds.push_back(TRY(openTerminal(request, streams.terminal)));
        for (const int stream : {0, 1, 2}) {
            if (!request.hasPipe(stream))
                continue;
            auto pipe = TRY(sys::makePipe());
            streams.pipes[stream] = std::move(stream == 0 ? pipe.read : pipe.write);
            command.outerEnds.push_back(std::move(stream == 0 ? pipe.write : pipe.read));
        }
        command.leader = TRY(forkExpendable());
        if (command.leader == 0) {
            command.outerEnds.clear();
            m_commands.clear();
            m_daemon.close();
            m_oomFile.reset();
            m_engine = {};
            runLeader(request, std::move(streams), m_reports.write.get());
        }
        m_commands.emplace(request.id, std::move(command));
        return {};
    }

    void startEngine()
    {
        const auto child = forkExpendable();
        if (!child)
            return m_engine.turnAway();
        if (*child == 0)
            m_engine.become();
        m_engine.started(*child);
    }

    /// When memory runs out, the kernel should end a command and never init. The child inherits its score.
    Result<pid_t> forkExpendable() const
    {
        ignore(sys::writeAll(m_oomFile.get(), std::to_string(std::min(m_oomScore + 200, 1000))));
        const pid_t child = ::fork();
        const int errnum = errno;
        if (child != 0)
            ignore(sys::writeAll(m_oomFile.get(), std::to_string(m_oomScore)));
        if (child < 0)
            return fail(Error::system(errnum, "forking"));
        return child;
    }

    Result<> readReports()
    {
        for (Report report{}; ::read(m_reports.read.get(), &report, sizeof report) == sizeof report;)
            TRY(handle(report));
        return {};
    }

    Result<> handle(const Report& report)
    {
        const auto found = m_commands.find(report.id);
        if (found == m_commands.end())
            return {};
        if (report.type == Report::Type::Stopped)
            return m_daemon.send(wire::Stopped{report.id});
        if (report.type == Report::Type::Running) {
            found->second.running = true;
            const auto ends = std::exchange(found->second.outerEnds, {});
            std::vector<int> fds;
            fds.reserve(ends.size());
            for (const auto& end : ends)
                fds.push_back(end.get());
            return m_daemon.send(wire::Spawned{report.id}, fds);
        }
        const Command command = std::move(m_commands.extract(found).mapped());
        if (!command.running)
            return m_daemon.send(wire::SpawnFailed{
                report.id, report.stage, report.type == Report::Type::Failed ? report.value : EINTR});
        if (!command.main)
            return m_daemon.send(wire::Exited{report.id, report.value});
        // The daemon hears of it once nothing is left that could still write to the workspace.
        m_mainExit = wire::Exited{report.id, report.value};
        m_ending = true;
        ::kill(-1, SIGKILL);
        return {};
    }

    /// True if no child is left.
    Result<bool> reap()
    {
        int status = 0;
        pid_t ended = 0;
        while ((ended = ::waitpid(-1, &status, WNOHANG)) > 0) {
            m_engine.noteEnd(ended);
            // A leader reports before it exits, so one that is still listed after this was killed.
            TRY(readReports());
            for (const auto& [id, command] : m_commands) {
                if (command.leader == ended) {
                    TRY(handle(Report{id, Report::Type::Ended, {}, status}));
                    break;
                }
            }
        }
        return ended < 0;
    }

    wire::Channel m_daemon{sys::UniqueFd(wire::channelFd), wire::spawnMessageLimit};
    sys::UniqueFd m_oomFile;
    int m_oomScore = 0;
    sys::UniqueFd m_signals;
    sys::Pipe m_reports;
    std::map<std::uint32_t, Command> m_commands;
    Engine m_engine;
    bool m_ending = false;
    std::optional<wire::Exited> m_mainExit;
};

} // namespace

Result<> runInit()
{
    return Init().run();
}

} // namespace paddock::init
