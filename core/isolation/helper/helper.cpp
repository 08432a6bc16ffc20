#include "core/isolation/helper/helper.h"

#include "core/base/sys/files.h"
#include "core/isolation/helper/privilege.h"
#include "core/isolation/helper/root.h"
#include "core/isolation/helper/service.h"

#include "core/isolation/helper/launch.h"
#include "core/isolation/wire/containers.h"
#include <array>
#include <csignal>
#include <cstdio>
#include <poll.h>
#include <sys/xattr.h>
#include <unistd.h>

namespace paddock::isolation {
namespace {

/// A helper that only reads files ends when it is idle. Its first request may follow a long copy.
constexpr int idleLimitMs = 60000;

Result<> openLocked(wire::Channel& control, const wire::Message& message)
{
    const auto request = TRY(message.as<wire::OpenLocked>());
    if (request.name.contains('/') ||
        (request.flags & ~(O_PATH | O_DIRECTORY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)) != 0)
        return fail(Error::Code::Protocol, "only one entry can be opened, for reading");
    const int flags =
        request.flags | O_NOFOLLOW | ((request.flags & O_PATH) != 0 ? 0 : O_NONBLOCK | O_NOCTTY);
    const auto file = TRY(sys::openBeneath(message.fds[0].get(), request.name, flags));
    return control.send(wire::Found{}, std::array{file.get()});
}

Result<> readAttribute(wire::Channel& control, const wire::Message& message)
{
    const auto request = TRY(message.as<wire::ReadAttribute>());
    if (!request.name.starts_with("user.overlay."))
        return fail(Error::Code::Protocol, "only an overlay's attributes can be read");
    wire::Found found{std::vector<std::uint8_t>(4096)};
    const std::string path = sys::fdPath(message.fds[0].get());
    const auto size = ::getxattr(path.c_str(), request.name.c_str(), found.value.data(), found.value.size());
    TRY(check(size, "reading", request.name));
    found.value.resize(size);
    return control.send(found);
}

Result<> changeOwner(wire::Channel& control, const wire::Message& message)
{
    const auto request = TRY(message.as<wire::ChangeOwner>());
    TRY(check(::fchownat(message.fds[0].get(), "", request.user, request.group, AT_EMPTY_PATH),
              "changing an owner"));
    return control.send(wire::Found{});
}

Result<> changeMounts(wire::Channel& answer, const wire::Message& message, int init)
{
    if (message.kind == wire::Kind::Detach) {
        TRY(detachLive(message.fds[1].get(), init));
        return answer.send(wire::Found{});
    }
    const auto request = TRY(message.as<wire::Attach>());
    const auto mount = TRY(attachLive(request, init));
    return answer.send(wire::Found{}, std::array{mount.get()});
}

/// A child does the work, so that a file system that hangs cannot keep the helper from ending the sandbox.
Result<sys::Child> startChangingMounts(wire::Channel& control, wire::Message message, int init)
{
    if ((message.kind != wire::Kind::Attach || message.fds.size() != 1) &&
        (message.kind != wire::Kind::Detach || message.fds.size() != 2))
        return fail(Error::Code::Protocol, "message out of order");
    const pid_t pid = ::fork();
    if (pid == 0) {
        control.close();
        wire::Channel answer(std::move(message.fds[0]), 0);
        if (const auto done = changeMounts(answer, message, init); !done)
            ignore(answer.send(wire::Failed::from(done.error())));
        ::_exit(0);
    }
    // Without a child the answer's socket closes, which the daemon takes as a failure.
    return pid < 0 ? sys::Child() : sys::Child(pid, sys::openPidFd(pid).value_or(sys::UniqueFd()));
}

/// The state of the v1 freezer among a launch's `tasks` files, if there is one.
sys::UniqueFd openFreezerState(const wire::Launch& request, const std::vector<sys::UniqueFd>& fds)
{
    for (std::size_t at = 1; at < fds.size() && request.cgroup == wire::CgroupEntry::TasksFilesV1; ++at) {
        const auto tasks = sys::readLinkAt(AT_FDCWD, sys::fdPath(fds[at].get())).value_or("/");
        if (auto state = sys::openAt(AT_FDCWD, sys::parentPath(tasks) + "/freezer.state", O_WRONLY))
            return std::move(*state);
    }
    return {};
}

/// Lasts as long as the sandbox does. Destroying `init` kills it, and with it its whole PID namespace.
Result<> superviseSandbox(wire::Channel& control, wire::Message message, Steps steps, bool forContainers)
{
    Setup setup{.control = control, .forContainers = forContainers};
    TRY(prepare(setup, steps));
    if (message.kind == wire::Kind::Prepare) {
        TRY(message.as<wire::Prepare>());
        message = TRY(control.receive());
    }
    setup.request = TRY(message.as<wire::Launch>());
    setup.fds = std::move(message.fds);
    sys::Child changing;
    const auto freezer = openFreezerState(setup.request, setup.fds);
    const sys::Child init = TRY(launch(std::move(setup), steps));
    std::array<pollfd, 2> watched{{{control.fd(), POLLIN, 0}, {init.pidFd(), POLLIN, 0}}};
    for (;;) {
        TRY(check(sys::retry([&] { return ::poll(watched.data(), watched.size(), -1); }), "waiting"));
        if (watched[0].revents == 0)
            return {};
        auto received = control.tryReceive();
        if (!received && freezer) {
            // What v1 has frozen cannot die, and the daemon may no longer be there to thaw it.
            init.signal(SIGKILL);
            ignore(sys::writeAll(freezer.get(), "THAWED"));
        }
        if (auto next = TRY(std::move(received)))
            changing = TRY(startChangingMounts(control, std::move(*next), init.pidFd()));
    }
}

Result<> sayHello(wire::Channel& control, sys::UniqueFd cgroup)
{
    const auto users = TRY(sys::openAt(AT_FDCWD, "/proc/self/ns/user", O_RDONLY));
    std::vector fds{users.get()};
    if (cgroup)
        fds.push_back(cgroup.get());
    return control.send(wire::Hello{}, fds);
}

Result<> serve(wire::Channel& control, std::string_view mode, Steps steps)
{
    const bool forContainers = mode == wire::subordinateIdsMode;
    sys::UniqueFd cgroup;
    if (mode == "--service")
        cgroup = TRY(becomeCaller(control.fd()));
    // From here on the process has only the user's rights, and nothing was read from them before.
    TRY(forContainers ? enterUnmappedUserNamespace() : enterUserNamespace());
    TRY(sayHello(control, std::move(cgroup)));

    for (int timeoutMs = -1;; timeoutMs = idleLimitMs) {
        auto message = TRY(control.receive(timeoutMs));
        if (message.kind == wire::Kind::Prepare || message.kind == wire::Kind::Launch)
            return superviseSandbox(control, std::move(message), steps, forContainers);
        if (message.fds.size() != 1)
            return fail(Error::Code::Protocol, "message out of order");
        auto done = message.kind == wire::Kind::OpenLocked    ? openLocked(control, message)
                    : message.kind == wire::ChangeOwner::kind ? changeOwner(control, message)
                                                              : readAttribute(control, message);
        if (!done && done.error().code() == Error::Code::Protocol)
            return done;
        if (!done)
            TRY(control.send(wire::Failed::from(done.error())));
    }
}

} // namespace

int runHelper(std::string_view mode, Steps steps)
{
    if (mode != "--rootless" && mode != "--service" && mode != wire::subordinateIdsMode) {
        std::fputs("paddock-helper applies a sandbox's isolation. It is started by paddockd or by systemd.\n",
                   stderr);
        return 2;
    }
    // systemd passes the connection as descriptor 3 too. It moves up, since init's channel goes there.
    wire::Channel control(sys::duplicate(wire::channelFd).value_or(sys::UniqueFd()),
                          wire::helperMessageLimit);
    ::dup2(STDIN_FILENO, wire::channelFd);
    const auto served = serve(control, mode, steps);
    if (served || served.error().errnum() == EPIPE)
        return 0;
    control.post(wire::Failed::from(served.error()));
    ignore(control.flush());
    return 1;
}

} // namespace paddock::isolation
