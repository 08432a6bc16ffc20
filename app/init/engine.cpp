#include "app/init/engine.h"

#include "app/init/engine_relay.h"
#include "core/base/sys/files.h"
#include "core/base/sys/process.h"
#include "core/base/sys/sockets.h"
#include "core/isolation/wire/containers.h"

#include <array>
#include <csignal>
#include <linux/nsfs.h>
#include <poll.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <unistd.h>

namespace paddock::init {
namespace {

/// Where a program that is started by its socket looks for it.
constexpr int listenerFd = 3;

Result<> execPodman(int listener)
{
    TRY(check(::dup2(listener, listenerFd), "passing Podman its socket"));
    const auto network = TRY(sys::openAt(AT_FDCWD, "/proc/self/ns/net", O_RDONLY));
    const auto users =
        TRY(sys::ownFd(::ioctl(network.get(), NS_GET_USERNS), "finding the engine's namespace"));
    TRY(check(::setns(users.get(), CLONE_NEWUSER), "entering the engine's namespace"));
    TRY(check(::unshare(CLONE_NEWNS), "copying the mounts"));
    // Podman wants a file system here, even with cgroups switched off.
    ::mount("tmpfs", "/sys/fs/cgroup", "tmpfs", MS_NOSUID | MS_NODEV | MS_NOEXEC, "mode=0755,size=4k");
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    ::execve(wire::engineScript, sys::pointersTo({wire::engineScript}).data(), sys::pointersTo({}).data());
    return failErrno("starting", wire::engineScript);
}

[[noreturn]] void endWith(const Result<>& outcome)
{
    if (!outcome)
        ignore(sys::writeAll(STDERR_FILENO, outcome.error().message() + '\n'));
    ::_exit(outcome ? 0 : 1);
}

Result<> leaveInit(int listener)
{
    TRY(check(::dup2(listener, listenerFd), "keeping the engine's socket"));
    TRY(check(::close_range(listenerFd + 1, ~0U, 0), "closing init's descriptors"));
    const auto log = TRY(sys::openAt(AT_FDCWD, wire::engineLog, O_WRONLY | O_CREAT | O_APPEND, 0644));
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
        TRY(check(::dup2(log.get(), stream), "opening the engine's log"));
    sigset_t none;
    ::sigemptyset(&none);
    ::sigprocmask(SIG_SETMASK, &none, nullptr);
    return check(::setsid(), "leaving init's session");
}

/// Returns when Podman has ended.
Result<> serveClients(int listener)
{
    TRY(leaveInit(listener));
    auto inner = TRY(sys::listenUnix(podmanSocket));
    const pid_t podman = ::fork();
    TRY(check(podman, "forking"));
    if (podman == 0)
        endWith(execPodman(inner.get()));
    inner.reset();
    const auto ended = TRY(sys::openPidFd(podman));
    ::signal(SIGCHLD, SIG_IGN);
    ::signal(SIGPIPE, SIG_IGN);
    std::array<pollfd, 2> watched{{{ended.get(), POLLIN, 0}, {listenerFd, POLLIN, 0}}};
    while (sys::retry([&] { return ::poll(watched.data(), watched.size(), -1); }) > 0 &&
           watched[0].revents == 0) {
        sys::UniqueFd client(::accept4(listenerFd, nullptr, nullptr, SOCK_CLOEXEC));
        if (client && ::fork() == 0) {
            ::signal(SIGCHLD, SIG_DFL);
            relayToPodman(std::move(client), ended.get());
            ::_exit(0);
        }
    }
    return {};
}

} // namespace

Result<> Engine::listen()
{
    if (!sys::exists(wire::engineScript))
        return {};
    m_listener = TRY(sys::listenUnix(wire::engineSocket));
    return sys::setNonBlocking(m_listener.get());
}

void Engine::become() const
{
    endWith(serveClients(m_listener.get()));
}

void Engine::turnAway() const
{
    constexpr int mostAtOnce = 16;
    for (int turn = 0; turn < mostAtOnce; ++turn) {
        const sys::UniqueFd client(::accept4(m_listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
        if (!client)
            return;
        sayEngineHasEnded(client.get());
    }
}

void Engine::noteEnd(pid_t ended)
{
    if (ended != m_pid)
        return;
    m_pid = 0;
    turnAway();
}

} // namespace paddock::init
