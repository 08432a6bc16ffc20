#include "tests/isolation/runner/subverted/subverted.h"

#include "core/base/sys/files.h"
#include "core/supervisor/runner/keeper_link.h"

#include <arpa/inet.h>
#include <cstring>
#include <poll.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>

namespace paddock::subverted {
namespace {

/// Sets the mode that it has, which needs the same rights as any change to the file.
int changeOwnProgram()
{
    const auto program = sys::openAt(AT_FDCWD, "/proc/self/exe", O_RDONLY).value();
    return ::fchmod(program.get(), sys::statAt(program.get()).value().st_mode & 07777) == 0 ? 0 : errno;
}

int findNullDevice(const std::vector<int>& held)
{
    for (const int fd : held)
        if (const auto status = sys::statAt(fd); status && status->st_rdev == makedev(1, 3))
            return 0;
    return ENODEV;
}

/// Begins a connection in one of the ways that there are. Returns 0 or the errno.
int beginConnection(const std::string& way, int socket, sockaddr* address, socklen_t size)
{
    if (way == "keeper")
        return runner::KeeperLink({sys::duplicate(wire::channelFd).value(), 0})
            .connect(socket, address, size);
    const msghdr message{.msg_name = address, .msg_namelen = size};
    const auto begun = way == "connect"  ? ::connect(socket, address, size)
                       : way == "sendto" ? ::sendto(socket, "", 0, MSG_FASTOPEN, address, size)
                                         : ::sendmsg(socket, &message, MSG_FASTOPEN);
    return begun < 0 ? errno : 0;
}

int dial(const std::string& way, const std::string& host, const std::string& port)
{
    sockaddr_in four{AF_INET, htons(std::stoi(port))};
    sockaddr_in6 six{AF_INET6, four.sin_port};
    const bool isSix = ::inet_pton(AF_INET6, host.c_str(), &six.sin6_addr) == 1;
    ::inet_pton(AF_INET, host.c_str(), &four.sin_addr);
    const sys::UniqueFd socket(::socket(isSix ? AF_INET6 : AF_INET, SOCK_STREAM, 0));
    int errnum = isSix ? beginConnection(way, socket.get(), reinterpret_cast<sockaddr*>(&six), sizeof six)
                       : beginConnection(way, socket.get(), reinterpret_cast<sockaddr*>(&four), sizeof four);
    socklen_t size = sizeof errnum;
    if (errnum == EINPROGRESS && sys::waitFor(socket.get(), POLLOUT, -1))
        ::getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &errnum, &size);
    return errnum;
}

/// Addresses only, so that the control takes no memory.
int mapGigabytes(std::size_t count)
{
    void* const mapped = ::mmap(nullptr, count << 30, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return mapped == MAP_FAILED ? errno : ::munmap(mapped, count << 30);
}

} // namespace

std::optional<std::string> reach(const Words& words)
{
    using enum confinement::Attempt::Kind;
    const auto held = confinement::heldDescriptors().value();
    const std::string& verb = words.at(0);
    int errnum = 0;
    if (verb == "open")
        errnum = confinement::make({OpenFile, words.at(1)}, held);
    else if (verb == "climb")
        errnum = confinement::make({ClimbToFile, words.at(1)}, held);
    else if (verb == "connect")
        errnum = confinement::make({ConnectByPath, words.at(1)}, held);
    else if (verb == "signal")
        errnum = confinement::make({SignalProcess, {}, std::stoi(words.at(1))}, held);
    else if (verb == "dial")
        errnum = dial(words.at(1), words.at(2), words.at(3));
    else if (verb == "map")
        errnum = mapGigabytes(std::stoul(words.at(1)));
    else if (verb == "change-own-program")
        errnum = changeOwnProgram();
    else if (verb == "find-null-device")
        errnum = findNullDevice(held);
    else
        return std::nullopt;
    return errnum == 0 ? "ok" : ::strerrorname_np(errnum);
}

} // namespace paddock::subverted
