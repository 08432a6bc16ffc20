// paddock-host-command PROGRAM [ARGUMENT...]: runs a host command for the daemon, and exits with its status.
// Descriptor 3 is a socket. This program writes an int to it: 0, or the errno of a failed start. Once the
// daemon's end closes, as it does when the daemon dies, it kills all that the command has started.

#include "core/base/sys/files.h"
#include "core/base/sys/process.h"
#include "core/base/sys/sockets.h"

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <poll.h>
#include <set>
#include <sstream>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

namespace paddock::host_command {
namespace {

constexpr int lifeline = 3;

struct Kinship {
    pid_t pid = 0;
    pid_t parent = 0;
    pid_t session = 0;
};

std::vector<Kinship> readKinships()
{
    std::vector<Kinship> all;
    std::error_code failed;
    for (std::filesystem::directory_iterator entry("/proc", failed), end; !failed && entry != end;
         entry.increment(failed)) {
        Kinship process{std::atoi(entry->path().filename().c_str())};
        if (process.pid <= 0)
            continue;
        // The name, in brackets, may hold anything.
        const std::string line = sys::readFile(entry->path() / "stat").value_or("");
        std::istringstream fields(line.substr(line.rfind(')') + 1));
        char state = 0;
        pid_t group = 0;
        if (fields >> state >> process.parent >> group >> process.session)
            all.push_back(process);
    }
    return all;
}

/// Kills the session that `leader` began, and all that descend from it or from `ancestor`. They are stopped
/// first, so that none forks or loses its parent meanwhile.
void killFamily(pid_t leader, pid_t ancestor)
{
    constexpr int mostRounds = 20;
    std::set<pid_t> family{leader};
    ::kill(-leader, SIGSTOP);
    std::size_t known = 0;
    for (int round = 0; round < mostRounds && known != family.size(); ++round) {
        known = family.size();
        for (const auto& [pid, parent, session] : readKinships())
            if ((parent == ancestor || family.contains(parent) || family.contains(session)) &&
                family.insert(pid).second)
                ::kill(pid, SIGSTOP);
    }
    ::kill(-leader, SIGKILL);
    for (const pid_t pid : family)
        ::kill(pid, SIGKILL);
}

/// Reaps the orphans that have ended. The command stays, so that no other session can get its number.
bool hasEnded(pid_t command)
{
    for (;;) {
        siginfo_t ended{};
        if (::waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) < 0 || ended.si_pid == 0)
            return false;
        if (ended.si_pid == command)
            return true;
        ::waitpid(ended.si_pid, nullptr, 0);
    }
}

/// False if the command is to be killed first.
bool awaitEnd(pid_t command, int signals)
{
    while (!hasEnded(command)) {
        std::array<pollfd, 2> watched{{{lifeline, POLLIN, 0}, {signals, POLLIN, 0}}};
        signalfd_siginfo received{};
        if (sys::retry([&] { return ::poll(watched.data(), watched.size(), -1); }) < 0 ||
            watched[0].revents != 0 || ::read(signals, &received, sizeof received) < 0 ||
            received.ssi_signo != SIGCHLD)
            return false;
    }
    return true;
}

Result<sys::UniqueFd> watchSignals()
{
    sigset_t signals;
    ::sigemptyset(&signals);
    for (const int number : {SIGCHLD, SIGHUP, SIGINT, SIGTERM})
        ::sigaddset(&signals, number);
    ::sigprocmask(SIG_BLOCK, &signals, nullptr);
    return sys::ownFd(::signalfd(-1, &signals, SFD_CLOEXEC), "watching signals");
}

Result<sys::Child> start(std::vector<std::string> argv)
{
    TRY(check(::prctl(PR_SET_CHILD_SUBREAPER, 1), "adopting orphans"));
    return sys::spawn({.argv = std::move(argv),
                       .environment = sys::currentEnvironment(),
                       .folder = ".",
                       .fds = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO},
                       .newSession = true});
}

int run(std::vector<std::string> argv)
{
    const auto signals = watchSignals();
    auto command = signals ? start(std::move(argv)) : fail(signals.error());
    const int error = command ? 0 : command.error().errnum();
    ::send(lifeline, &error, sizeof error, MSG_NOSIGNAL);
    if (!command)
        return 126;
    // A command that ends by itself may leave a service behind on purpose, as gpg does its agent.
    killFamily(command->pid(), awaitEnd(command->pid(), signals->get()) ? command->pid() : ::getpid());
    return command->wait().value_or(128 + SIGKILL);
}

} // namespace
} // namespace paddock::host_command

int main(int argc, char** argv)
{
    if (argc < 2 || !paddock::sys::peerCredentials(paddock::host_command::lifeline)) {
        std::fputs("paddock-host-command is started by paddockd\n", stderr);
        return 2;
    }
    return paddock::host_command::run({argv + 1, argv + argc});
}
