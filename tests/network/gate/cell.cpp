#include "tests/network/gate/cell.h"

#include "core/base/sys/files.h"
#include "core/base/sys/sockets.h"
#include "core/isolation/helper/network.h"
#include "tests/support/world/expect.h"

#include <csignal>
#include <netinet/in.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

namespace paddock::test {
namespace {

constexpr int controlFd = 3;

std::string receiveMessage(int socket, std::vector<sys::UniqueFd>& fds)
{
    std::string message(16 << 10, '\0');
    message.resize(must(sys::receiveWithFds(socket, message, fds)));
    return message;
}

void replyWith(const std::vector<int>& fds)
{
    must(sys::sendWithFds(controlFd, "ok", fds));
}

void startInside(const std::string& command)
{
    const auto output = must(sys::makePipe());
    must(sys::spawn({.argv = {"/bin/sh", "-c", command},
                     .environment = {{"PATH", "/usr/bin:/bin"}},
                     .fds = {-1, output.write.get(), output.write.get()}}))
        .release();
    replyWith({output.read.get()});
}

void beProcessOne(const TempFolder& files)
{
    ::prctl(PR_SET_NAME, "cell");
    must(
        check(::mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, nullptr), "mounting /proc"));
    for (const std::string name : {"hosts", "resolv.conf"})
        must(check(::mount(files.path(name).c_str(), ("/etc/" + name).c_str(), nullptr, MS_BIND, nullptr),
                   "mounting", name));
    {
        const auto ends = must(isolation::openEndpoints(must(isolation::routeAllToGate())));
        const auto proc = must(sys::openAt(AT_FDCWD, "/proc", O_PATH));
        const int fds[] = {ends.gate.get(), ends.resolverUdp.get(), ends.resolverTcp.get(),
                           ends.socketDiag.get(), proc.get()};
        must(sys::sendWithFds(controlFd, "ok", fds));
    }

    std::vector<sys::UniqueFd> kept;
    for (std::string request; !(request = receiveMessage(controlFd, kept)).empty();) {
        if (request[0] == 'r') {
            startInside(request.substr(1));
        } else if (request[0] == 's') {
            const int protocol = request[2] == SOCK_RAW ? IPPROTO_ICMP : 0;
            auto socket = must(
                sys::ownFd(::socket(request[1], request[2] | SOCK_CLOEXEC, protocol), "making a socket"));
            replyWith({socket.get()});
            if (request[3])
                kept.push_back(std::move(socket));
        } else {
            replyWith({});
        }
    }
}

[[noreturn]] void makeCell(int control, const TempFolder& files, Cell::Ipv6 ipv6)
{
    ::dup2(control, controlFd);
    ::close_range(controlFd + 1, ~0U, 0);
    try {
        const auto uid = std::to_string(::getuid());
        const auto gid = std::to_string(::getgid());
        // Not unshare(), which refuses a process with a second thread, and ThreadSanitizer starts one.
        const long child = ::syscall(
            SYS_clone, CLONE_NEWUSER | CLONE_NEWNET | CLONE_NEWNS | CLONE_NEWPID | SIGCHLD, 0, 0, 0, 0);
        must(check(child, "making namespaces"));
        if (child > 0)
            ::_exit(::wait(nullptr) == child ? 0 : 1);
        must(sys::writeFileAt(AT_FDCWD, "/proc/self/setgroups", "deny"));
        must(sys::writeFileAt(AT_FDCWD, "/proc/self/uid_map", uid + " " + uid + " 1"));
        must(sys::writeFileAt(AT_FDCWD, "/proc/self/gid_map", gid + " " + gid + " 1"));
        if (ipv6 == Cell::Ipv6::Off)
            must(sys::writeFileAt(AT_FDCWD, "/proc/sys/net/ipv6/conf/lo/disable_ipv6", "1"));
        beProcessOne(files);
    } catch (const std::exception& error) {
        ignore(sys::sendWithFds(controlFd, error.what(), {}));
    }
    ::_exit(0);
}

} // namespace

Cell::Cell(Ipv6 ipv6)
{
    m_files.write("hosts", "127.0.0.1 localhost\n::1 localhost\n");
    m_files.write("resolv.conf", std::string("nameserver ") + wire::resolverAddress + "\n");
    int pair[2];
    must(check(::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair), "making a socket pair"));
    m_control.reset(pair[0]);
    m_maker = ::fork();
    if (m_maker == 0)
        makeCell(pair[1], m_files, ipv6);
    ::close(pair[1]);

    std::vector<sys::UniqueFd> fds;
    const std::string message = receiveMessage(m_control.get(), fds);
    if (fds.size() != 5)
        throw std::runtime_error("no cell: " + message);
    m_descriptors = {std::move(fds[0]), std::move(fds[1]), std::move(fds[2]), std::move(fds[3]),
                     std::move(fds[4])};
}

Cell::~Cell()
{
    m_control.reset();
    ::waitpid(m_maker, nullptr, 0);
}

std::vector<sys::UniqueFd> Cell::ask(const std::string& request)
{
    std::vector<sys::UniqueFd> fds;
    // The answer to a second, empty request shows that process 1 has closed its copies of the descriptors.
    for (const std::string& message : {request, std::string("-")}) {
        must(sys::sendWithFds(m_control.get(), message, {}));
        if (const auto reply = receiveMessage(m_control.get(), fds); reply != "ok")
            throw std::runtime_error("the cell failed: " + reply);
    }
    return fds;
}

sys::UniqueFd Cell::start(const std::string& command)
{
    return std::move(ask("r" + command).at(0));
}

std::string Cell::run(const std::string& command)
{
    return must(sys::readAll(start(command).get(), 1 << 20));
}

sys::UniqueFd Cell::socket(int family, int type, bool owner)
{
    return std::move(ask({'s', static_cast<char>(family), static_cast<char>(type), owner}).at(0));
}

} // namespace paddock::test
