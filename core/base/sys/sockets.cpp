#include "core/base/sys/sockets.h"

#include "core/base/sys/files.h"

#include <array>
#include <cstring>
#include <sys/un.h>
#include <unistd.h>

namespace paddock::sys {
namespace {

/// For as many as the kernel lets anyone send. It would close any others on the receiving thread, which can
/// block.
constexpr std::size_t mostFdsInKernel = 253;

struct ControlBuffer {
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int) * mostFdsInKernel)> bytes{};
};

/// Makes a socket and binds or connects it, naming the folder by descriptor to keep the address short.
Result<UniqueFd> socketAt(const std::string& path, decltype(&::connect) call, std::string_view operation)
{
    const auto folder = TRY(openAt(AT_FDCWD, parentPath(path), O_PATH | O_DIRECTORY));
    const std::string shortPath = joinPath(fdPath(folder.get()), baseName(path));
    sockaddr_un address{.sun_family = AF_UNIX};
    if (shortPath.size() >= sizeof address.sun_path)
        return fail(Error::system(ENAMETOOLONG, operation, path));
    shortPath.copy(address.sun_path, shortPath.size());
    auto socket = TRY(ownFd(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "making a socket"));
    TRY(check(call(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), operation,
              path));
    return socket;
}

} // namespace

Result<SocketPair> makeSocketPair()
{
    std::array<int, 2> ends{};
    TRY(check(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "making a socket pair"));
    return SocketPair{UniqueFd(ends[0]), UniqueFd(ends[1])};
}

Result<UniqueFd> listenUnix(const std::string& path)
{
    ::unlink(path.c_str());
    auto socket = TRY(socketAt(path, &::bind, "listening on"));
    TRY(check(::listen(socket.get(), SOMAXCONN), "listening on", path));
    return socket;
}

Result<UniqueFd> connectUnix(const std::string& path)
{
    return socketAt(path, &::connect, "connecting to");
}

Result<ucred> peerCredentials(int socket)
{
    ucred peer{};
    socklen_t size = sizeof peer;
    TRY(check(::getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size), "identifying the peer"));
    return peer;
}

Result<std::size_t> sendWithFds(int socket, std::string_view bytes, std::span<const int> fds, int flags)
{
    if (fds.size() > maxFdsPerMessage)
        return fail(Error::Code::Limit, "too many descriptors for one message");
    iovec data{const_cast<char*>(bytes.data()), bytes.size()};
    msghdr message{.msg_iov = &data, .msg_iovlen = 1};
    ControlBuffer control;
    if (!fds.empty()) {
        message.msg_control = control.bytes.data();
        message.msg_controllen = CMSG_SPACE(fds.size_bytes());
        auto* header = reinterpret_cast<cmsghdr*>(control.bytes.data());
        header->cmsg_level = SOL_SOCKET;
        header->cmsg_type = SCM_RIGHTS;
        header->cmsg_len = CMSG_LEN(fds.size_bytes());
        std::memcpy(CMSG_DATA(header), fds.data(), fds.size_bytes());
    }
    const auto count = retry([&] { return ::sendmsg(socket, &message, flags | MSG_NOSIGNAL); });
    if (count < 0)
        return failErrno("sending");
    return count;
}

Result<std::size_t> receiveWithFds(int socket, std::span<char> buffer, std::vector<UniqueFd>& fds, int flags)
{
    iovec data{buffer.data(), buffer.size()};
    ControlBuffer control;
    msghdr message{.msg_iov = &data,
                   .msg_iovlen = 1,
                   .msg_control = control.bytes.data(),
                   .msg_controllen = control.bytes.size()};
    const auto count = retry([&] { return ::recvmsg(socket, &message, flags | MSG_CMSG_CLOEXEC); });
    if (count < 0)
        return failErrno("receiving");
    const std::size_t before = fds.size();
    for (auto* header = CMSG_FIRSTHDR(&message); header; header = CMSG_NXTHDR(&message, header)) {
        if (header->cmsg_level != SOL_SOCKET || header->cmsg_type != SCM_RIGHTS)
            continue;
        for (std::size_t at = 0; CMSG_LEN(at + sizeof(int)) <= header->cmsg_len; at += sizeof(int)) {
            int fd = -1;
            std::memcpy(&fd, CMSG_DATA(header) + at, sizeof fd);
            fds.emplace_back(fd);
        }
    }
    if ((message.msg_flags & MSG_CTRUNC) != 0 || fds.size() - before > maxFdsPerMessage)
        return fail(Error::Code::Protocol, "a message carried more descriptors than could be taken");
    return count;
}

} // namespace paddock::sys
