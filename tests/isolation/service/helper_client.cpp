#include "tests/isolation/service/helper_client.h"

#include "core/base/sys/files.h"
#include "core/base/sys/sockets.h"
#include "tests/support/world/expect.h"
#include "tests/support/world/world.h"

#include <grp.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <unistd.h>

namespace paddock::test {
namespace {

constexpr int patienceMs = 60000;

/// Connects as the user and hands the connection over. It stays, since the service looks at its caller.
Result<> actAsCaller(const User& user, int folder, const std::function<void()>& prepare, int back)
{
    TRY(check(::fchdir(folder), "entering the socket's folder"));
    const auto connection = TRY(sys::ownFd(::socket(AF_UNIX, SOCK_STREAM, 0), "making a socket"));
    if (prepare)
        prepare();
    TRY(check(::setgroups(user.groups.size(), user.groups.data()), "setting groups"));
    TRY(check(::setgid(user.id), "changing group"));
    TRY(check(::setuid(user.id), "changing user"));
    ::prctl(PR_SET_DUMPABLE, 1);
    const sockaddr address{AF_UNIX, "helper.sock"};
    TRY(check(::connect(connection.get(), &address, sizeof address), "connecting"));
    TRY(sys::sendWithFds(back, "x", std::vector{connection.get()}));
    ::close_range(3, ~0U, 0);
    return check(::pause(), "waiting");
}

void allowEveryProgram(const std::stop_token& stop, const sys::UniqueFd& seccomp)
{
    while (!stop.stop_requested()) {
        pollfd watched{seccomp.get(), POLLIN, 0};
        ::poll(&watched, 1, 10);
        if ((watched.revents & POLLHUP) != 0)
            return;
        seccomp_notif call{};
        if (watched.revents == 0 || ::ioctl(seccomp.get(), SECCOMP_IOCTL_NOTIF_RECV, &call) < 0)
            continue;
        seccomp_notif_resp answer{.id = call.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
        ::ioctl(seccomp.get(), SECCOMP_IOCTL_NOTIF_SEND, &answer);
    }
}

} // namespace

bool runsAsRoot()
{
    return std::getenv("PADDOCK_TEST_AS_ROOT") != nullptr;
}

HelperClient::HelperClient()
{
    auto sockets = must(sys::makeSocketPair());
    startHelper("--rootless", sockets.second);
    channel = {std::move(sockets.first), wire::replyLimit};
}

HelperClient::HelperClient(const User& user, const std::function<void()>& prepare)
{
    const TempFolder folder;
    const auto listener = must(sys::listenUnix(folder.path("helper.sock")));
    // The test world's own folder holds the programs, and is closed to others in a run as root.
    for (const auto& path : {sys::parentPath(std::getenv("TMPDIR")), folder.path()})
        must(check(::chmod(path.c_str(), 0755), "opening", path));
    must(check(::chmod(folder.path("helper.sock").c_str(), 0666), "opening the socket"));

    auto back = must(sys::makeSocketPair());
    const auto place = must(sys::openFolder(folder.path()));
    const pid_t pid = ::fork();
    if (pid == 0) {
        ignore(actAsCaller(user, place.get(), prepare, back.second.get()));
        ::_exit(1);
    }
    caller = {pid, must(sys::openPidFd(pid))};
    back.second.reset();
    std::vector<sys::UniqueFd> fds;
    char byte = 0;
    must(sys::receiveWithFds(back.first.get(), {&byte, 1}, fds));
    channel = {std::move(fds.at(0)), wire::replyLimit};
    startHelper("--service",
                must(sys::ownFd(::accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC), "accepting")));
}

void HelperClient::startHelper(const char* mode, const sys::UniqueFd& connection)
{
    helper =
        must(sys::spawn({.argv = {program("paddock-helper"), mode}, .fds = {-1, 1, 2, connection.get()}}));
}

Result<wire::Message> HelperClient::receive()
{
    auto message = TRY(channel.receive(patienceMs));
    if (message.kind == wire::Kind::Failed)
        return fail(TRY(message.as<wire::Failed>()).error());
    return message;
}

Result<> HelperClient::greet()
{
    TRY(TRY(receive()).as<wire::Hello>());
    return {};
}

Result<> HelperClient::launch(const std::vector<wire::Mount>& mounts)
{
    using enum wire::Mount::Type;
    wire::Launch request{.mounts = {{BindReadOnly, "/usr", {"/usr"}},
                                    {Link, "/lib", {"usr/lib"}},
                                    {Link, "/lib64", {"usr/lib64"}},
                                    {Proc, "/proc"},
                                    {Device, "/dev/null", {"/dev/null"}},
                                    {BindReadOnly, wire::initPath, {program("paddock-init")}}}};
    request.mounts.insert(request.mounts.end(), mounts.begin(), mounts.end());
    auto sockets = must(sys::makeSocketPair());
    auto reply = TRY(ask(request, {sockets.second.get()}));
    TRY(reply.as<wire::Started>());
    m_init = {std::move(sockets.first), wire::replyLimit};
    m_watcher = std::jthread(allowEveryProgram, std::move(reply.fds.at(wire::Started::Seccomp)));
    return {};
}

std::string HelperClient::run(const std::string& script)
{
    must(m_init.send(wire::Spawn{.id = ++m_spawned,
                                 .argv = {"sh", "-c", script},
                                 .environment = {"PATH=/usr/bin"},
                                 .folder = "/",
                                 .pipes = 7,
                                 .mergeStderr = true}));
    const auto spawned = must(m_init.receive(patienceMs));
    must(spawned.as<wire::Spawned>());
    auto output = must(sys::readAll(spawned.fds.at(1).get(), 65536));
    must(must(m_init.receive(patienceMs)).as<wire::Exited>());
    return output;
}

bool HelperClient::sandboxEnds()
{
    return errorOf(m_init.receive(patienceMs)).errnum() == EPIPE;
}

} // namespace paddock::test
