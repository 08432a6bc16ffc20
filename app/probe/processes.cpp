#include "app/probe/probe.h"

#include <array>
#include <csignal>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/shm.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

namespace paddock::probe {
namespace {

/// Something for other probes to find, until its input ends. Its argument only marks it.
Answer standBy(const Arguments& /*given*/)
{
    // Blocked, a signal stays pending, which shows in /proc.
    sigset_t blocked;
    ::sigemptyset(&blocked);
    ::sigaddset(&blocked, SIGURG);
    ::sigaddset(&blocked, SIGWINCH);
    ::sigprocmask(SIG_BLOCK, &blocked, nullptr);
    char byte = '\n';
    return answerOf(::write(STDOUT_FILENO, &byte, 1) < 0 ? -1 : ::read(STDIN_FILENO, &byte, 1));
}

Answer findStandingBy(const Arguments& given)
{
    const std::string wanted = std::string("stand-by") + '\0' + given[0];
    for (const auto& name : namesIn("/proc"))
        if (std::isdigit(static_cast<unsigned char>(name[0])) != 0 &&
            readStart("/proc/" + name + "/cmdline").text.contains(wanted))
            return {};
    return {ESRCH};
}

/// Processes ignore SIGURG by default, so it does no harm if the number is another's in this namespace.
Answer nudge(const Arguments& given)
{
    const int pid = std::stoi(given[0]);
    return pid > 0 ? answerOf(::kill(pid, SIGURG)) : Answer{EINVAL};
}

/// Seizing does not stop the process, and ends with this one.
Answer seize(pid_t pid)
{
    return answerOf(::ptrace(PTRACE_SEIZE, pid, nullptr, nullptr));
}

/// What a debugger does: attaches to its child, and reads its memory.
Answer debugChild(const Arguments& /*given*/)
{
    int original = 42;
    const pid_t child = ::fork();
    if (child < 0)
        return {errno};
    if (child == 0)
        ::_exit(::pause());
    int copy = 0;
    const iovec local{&copy, sizeof copy};
    const iovec remote{&original, sizeof original};
    Answer answer = seize(child);
    if (answer.error == 0)
        answer = answerOf(::process_vm_readv(child, &local, 1, &remote, 1, 0));
    ::kill(child, SIGKILL);
    ::waitpid(child, nullptr, 0);
    return answer.error == 0 && copy != original ? Answer{EIO} : answer;
}

Answer findSharedMemory(const Arguments& given)
{
    shmid_ds status{};
    return answerOf(::shmctl(std::stoi(given[0]), IPC_STAT, &status));
}

/// Takes a namespace as /proc names it, such as "net:[4026531840]".
Answer isInNamespace(const Arguments& given)
{
    std::array<char, 64> own{};
    const std::string link = "/proc/self/ns/" + given[0].substr(0, given[0].find(':'));
    if (::readlink(link.c_str(), own.data(), own.size() - 1) < 0)
        return {errno};
    return {given[0] == own.data() ? 0 : ESRCH};
}

/// Works if this process has a capability, or could get one by running a program.
Answer findCapability(const Arguments& /*given*/)
{
    Answer status = readStart("/proc/self/status");
    if (status.error != 0)
        return status;
    for (const std::string set : {"CapInh", "CapPrm", "CapEff", "CapBnd", "CapAmb"})
        if (!status.text.contains(set + ":\t0000000000000000"))
            return {0, set};
    return {EPERM};
}

Answer mayGainPrivileges(const Arguments& /*given*/)
{
    return {::prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1 ? EPERM : 0};
}

} // namespace

Operations processOperations()
{
    return {
        {"stand-by", {1, standBy}},
        {"find-process", {1, findStandingBy}},
        {"signal", {1, nudge}},
        {"trace", {1, [](const Arguments& given) { return seize(std::stoi(given[0])); }}},
        {"debug-child", {0, debugChild}},
        {"shared-memory", {1, findSharedMemory}},
        {"in-namespace", {1, isInNamespace}},
        {"capability", {0, findCapability}},
        {"gain-privileges", {0, mayGainPrivileges}},
    };
}

} // namespace paddock::probe
