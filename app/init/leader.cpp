#include "app/init/leader.h"

#include "app/init/restrict.h"
#include "core/base/sys/files.h"
#include "core/base/sys/process.h"

#include <algorithm>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace paddock::init {
namespace {

using Stage = wire::SpawnFailed::Stage;

void tell(int fd, const Report& report)
{
    ignore(sys::writeAll(fd, {reinterpret_cast<const char*>(&report), sizeof report}));
}

/// Returns only on failure, with errno set.
Stage becomeCommand(const wire::Spawn& request, const CommandStreams& streams)
{
    if (::setpgid(0, 0) < 0 || (streams.terminal && ::tcsetpgrp(streams.terminal.get(), ::getpid()) < 0))
        return Stage::SetUp;
    for (const int stream : {0, 1, 2}) {
        const int own = request.hasPipe(stream) ? streams.pipes[stream].get() : streams.terminal.get();
        if (::dup2(stream == 2 && request.mergeStderr ? 1 : own, stream) < 0)
            return Stage::SetUp;
    }
    if (::chdir(request.folder.c_str()) < 0)
        return Stage::Folder;
    ::umask(request.umask);
    if (rlimit files{}; request.openFiles > 0 && ::getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = std::min<rlim_t>(request.openFiles, files.rlim_max);
        ::setrlimit(RLIMIT_NOFILE, &files);
    }
    sigset_t none;
    ::sigemptyset(&none);
    ::sigprocmask(SIG_SETMASK, &none, nullptr);

    // execvp searches the PATH of the current environment.
    auto variables = sys::pointersTo(request.environment);
    environ = variables.data();
    ::execvp(request.argv[0].c_str(), sys::pointersTo(request.argv).data());
    environ = nullptr;
    return Stage::Program;
}

/// Starts the command and says whether that worked.
pid_t startCommand(const wire::Spawn& request, const CommandStreams& streams, int reports)
{
    Report report{request.id, Report::Type::Running, Stage::SetUp, 0};
    auto failure = sys::makePipe();
    const bool ready = failure && ::setsid() >= 0 && ::prctl(PR_SET_CHILD_SUBREAPER, 1) == 0 &&
                       (!streams.terminal || ::ioctl(streams.terminal.get(), TIOCSCTTY, 0) == 0);
    const pid_t command = ready ? ::fork() : -1;
    if (command == 0) {
        const Stage stage = becomeCommand(request, streams);
        tell(failure->write.get(), {request.id, Report::Type::Failed, stage, errno});
        ::_exit(127);
    }
    if (command < 0) {
        report = {request.id, Report::Type::Failed, Stage::SetUp, errno};
    } else {
        // A successful exec closes the pipe with nothing written, which leaves the report as it is.
        failure->write.reset();
        sys::retry([&] { return ::read(failure->read.get(), &report, sizeof report); });
    }
    tell(reports, report);
    if (report.type == Report::Type::Failed)
        ::_exit(0);
    return command;
}

/// Orphans come to this process, so killing its children until it has none kills the whole tree.
void killChildren()
{
    const std::string parentField = "\nPPid:\t" + std::to_string(::getpid()) + "\n";
    for (const pid_t pid : numberedEntries("/proc"))
        if (sys::readFile("/proc/" + std::to_string(pid) + "/status").value_or("").contains(parentField))
            ::kill(pid, SIGKILL);
}

int killTree(pid_t command)
{
    int commandStatus = SIGKILL;
    ::kill(-command, SIGKILL);
    for (;;) {
        killChildren();
        int status = 0;
        pid_t ended = ::wait(&status);
        if (ended < 0)
            return commandStatus;
        for (; ended > 0; ended = ::waitpid(-1, &status, WNOHANG))
            if (ended == command)
                commandStatus = status;
    }
}

/// Relays signals and stops until the command ends, and returns its status.
int followCommand(std::uint32_t id, pid_t command, int reports)
{
    sigset_t awaited;
    ::sigemptyset(&awaited);
    ::sigaddset(&awaited, SIGCHLD);
    ::sigaddset(&awaited, relaySignal());
    for (;;) {
        siginfo_t info{};
        if (::sigwaitinfo(&awaited, &info) == relaySignal() && info.si_code == SI_QUEUE) {
            if (info.si_value.sival_int == wire::Signal::killTree)
                return killTree(command);
            // An interactive shell may have moved to another group.
            const pid_t group = ::getpgid(command);
            ::kill(group > 0 ? -group : command, info.si_value.sival_int);
        }
        int status = 0;
        for (pid_t ended = 0; (ended = ::waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0;) {
            if (ended == command && !WIFSTOPPED(status))
                return status;
            if (ended == command)
                tell(reports, {id, Report::Type::Stopped, Stage::SetUp, 0});
        }
    }
}

/// Whether another process has one of these files as its standard output or error.
bool isWrittenTo(const std::vector<struct stat>& outputs)
{
    for (const pid_t pid : numberedEntries("/proc")) {
        for (const char* stream : {"/fd/1", "/fd/2"}) {
            struct stat status{};
            if (::stat(("/proc/" + std::to_string(pid) + stream).c_str(), &status) == 0 &&
                std::ranges::any_of(outputs, [&](const struct stat& output) {
                    return output.st_dev == status.st_dev && output.st_ino == status.st_ino;
                }))
                return true;
        }
    }
    return false;
}

/// Gives what the command left behind a second to finish its output, as `exec > >(tee log)` needs.
void awaitLastWriters(const std::vector<struct stat>& outputs)
{
    for (int round = 0; round < 50; ++round, ::usleep(20000)) {
        pid_t ended = 0;
        while ((ended = ::waitpid(-1, nullptr, WNOHANG)) > 0) {
        }
        if (ended < 0 || !isWrittenTo(outputs))
            return;
    }
}

} // namespace

void runLeader(const wire::Spawn& request, CommandStreams streams, int reports)
{
    const pid_t command = startCommand(request, streams, reports);
    std::vector<struct stat> outputs;
    for (const auto* output : {&streams.terminal, &streams.pipes[1], &streams.pipes[2]})
        if (const auto status = sys::statAt(output->get()))
            outputs.push_back(*status);
    streams.pipes = {};
    const int status = followCommand(request.id, command, reports);
    if (WIFEXITED(status))
        awaitLastWriters(outputs);
    tell(reports, {request.id, Report::Type::Ended, Stage::SetUp, status});
    ::_exit(0);
}

} // namespace paddock::init
