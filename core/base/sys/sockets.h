#pragma once

#include "core/base/sys/fd.h"

#include <span>
#include <sys/socket.h>
#include <vector>

/// Unix stream sockets. Paths may be longer than sockaddr_un allows.
namespace paddock::sys {

struct SocketPair {
    UniqueFd first;
    UniqueFd second;
};

Result<SocketPair> makeSocketPair();
/// Replaces a socket file that is already there.
Result<UniqueFd> listenUnix(const std::string& path);
Result<UniqueFd> connectUnix(const std::string& path);
/// Who made the other end, according to the kernel.
Result<ucred> peerCredentials(int socket);

constexpr std::size_t maxFdsPerMessage = 16;

/// One sendmsg that never raises SIGPIPE. Returns how many bytes went; the descriptors go with them.
Result<std::size_t> sendWithFds(int socket, std::string_view bytes, std::span<const int> fds, int flags = 0);
/// One recvmsg. Appends any descriptors to `fds`. Returns 0 at the end of the stream.
Result<std::size_t> receiveWithFds(int socket, std::span<char> buffer, std::vector<UniqueFd>& fds,
                                   int flags = 0);

} // namespace paddock::sys
