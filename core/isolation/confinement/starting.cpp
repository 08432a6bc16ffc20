#include "core/isolation/confinement/starting.h"

#include "core/base/sys/files.h"
#include "core/base/sys/sockets.h"
#include "core/isolation/confinement/capabilities.h"
#include "core/isolation/wire/messages.h"
#include "core/isolation/wire/missing_call.h"

#include <csignal>
#include <cstdio>
#include <linux/sched.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

namespace paddock::confinement {
namespace {

/// /proc/self/exe leads to the program's file from any root, and the next runner starts unconfined from it.
Result<> protectProgram(const std::string& program)
{
    constexpr const char* operation = "making the runner's program read-only";
    TRY(check(::mount(program.c_str(), program.c_str(), nullptr, MS_BIND, nullptr), operation));
    mount_attr attributes{.attr_set = MOUNT_ATTR_RDONLY};
    return check(::mount_setattr(AT_FDCWD, program.c_str(), 0, &attributes, sizeof attributes), operation);
}

Result<> becomeRunner(const std::string& program, int log, int channel)
{
    // Otherwise a signal to its own group would reach the keeper.
    TRY(check(::setsid(), "leaving the session"));
    TRY(protectProgram(program));
    // A program starts with no capability but the ambient ones.
    const std::uint64_t needed = keptCapabilities | bit(CAP_SYS_ADMIN);
    TRY(setCapabilities(needed, needed));
    for (int capability = 0; capability <= CAP_LAST_CAP; ++capability)
        if ((needed & bit(capability)) != 0)
            TRY(check(::prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, capability, 0, 0),
                      "keeping a capability"));
    // Not /dev/null, whose mode a runner of root's could change for the whole machine.
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
        TRY(check(::dup2(log, stream), "passing a descriptor"));
    TRY(check(::dup2(channel, wire::channelFd), "passing a descriptor"));
    TRY(check(::close_range(wire::channelFd + 1, ~0U, 0), "closing descriptors"));
    ::execve(program.c_str(), sys::pointersTo({program}).data(), sys::pointersTo({}).data());
    return failErrno("starting", program);
}

/// In a process of its own, since the keeper stays outside. Returns the runner's pid. If that
/// cannot get ready, it writes its error to `failure`.
Result<std::int32_t> cloneRunner(const std::string& program, int users, int log, int channel, int failure)
{
    TRY(check(::setns(users, CLONE_NEWUSER), "entering the sandbox's user namespace"));
    clone_args arguments{.flags = CLONE_PARENT | CLONE_NEWPID | CLONE_NEWNS};
    const auto pid = static_cast<pid_t>(::syscall(SYS_clone3, &arguments, sizeof arguments));
    if (pid == 0) {
        const Error error = wire::explainMissingCall(becomeRunner(program, log, channel).error());
        if (!sys::writeAll(failure, codec::encode(error)))
            std::fprintf(stderr, "paddock-runner: %s\n", error.message().c_str());
        ::_exit(1);
    }
    if (pid < 0 && errno == ENOSYS)
        return fail(wire::explainMissingCall(failErrno("clone3").error()));
    if (pid < 0 && (errno == EINVAL || errno == ENOSPC))
        return fail(Error::Code::Unsupported,
                    "this host refuses new mount or PID namespaces; use a kernel that "
                    "has them, with the user.max_*_namespaces settings above 0");
    TRY(check(pid, "making the runner's namespaces"));
    return pid;
}

} // namespace

Result<StartedRunner> startRunner(int users, int log, int channel)
{
    const std::string program = TRY(sys::siblingProgram("paddock-runner"));
    auto pipe = TRY(sys::makePipe());
    auto failure = TRY(sys::makePipe());
    const pid_t between = ::fork();
    TRY(check(between, "forking"));
    if (between == 0) {
        ignore(sys::writeAll(pipe.write.get(),
                             codec::encode(cloneRunner(program, users, log, channel, failure.write.get()))));
        ::_exit(0);
    }
    pipe.write.reset();
    sys::retry([&] { return ::waitpid(between, nullptr, 0); });
    failure.write.reset();
    constexpr std::size_t longestAnswer = 16 << 10;
    const auto answer = TRY(sys::readAll(pipe.read.get(), longestAnswer));
    const pid_t pid = TRY(TRY(codec::decode<Result<std::int32_t>>(answer)));
    sys::Child process(pid, TRY(sys::openPidFd(pid)));
    if (const auto said = TRY(sys::readAll(failure.read.get(), longestAnswer)); !said.empty())
        return fail(TRY(codec::decode<Error>(said)));
    auto pids = TRY(sys::openAt(AT_FDCWD, "/proc/" + std::to_string(pid) + "/ns/pid", O_RDONLY));
    return StartedRunner{std::move(process), std::move(pids)};
}

} // namespace paddock::confinement
