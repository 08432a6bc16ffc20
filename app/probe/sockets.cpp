#include "app/probe/probe.h"

#include <arpa/inet.h>
#include <array>
#include <cstddef>
#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <sys/un.h>
#include <unistd.h>

namespace paddock::probe {
namespace {

constexpr int replyPatienceMs = 60000;

/// Each of these returns -1 with errno set, and passes on a -1 that it is given.
template <typename Address>
int connectTo(int family, int type, const Address& address, socklen_t size = sizeof(Address))
{
    const int socket = ::socket(family, type, 0);
    return socket < 0 || ::connect(socket, reinterpret_cast<const sockaddr*>(&address), size) < 0 ? -1
                                                                                                  : socket;
}

int connectInet(int type, const std::string& address, int port)
{
    sockaddr_in peer{.sin_family = AF_INET, .sin_port = htons(port)};
    errno = EINVAL;
    return ::inet_pton(AF_INET, address.c_str(), &peer.sin_addr) == 1 ? connectTo(AF_INET, type, peer) : -1;
}

int sendOn(int socket, const std::string& bytes)
{
    return socket < 0 || ::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL) < 0 ? -1 : socket;
}

Answer awaitReply(int socket)
{
    if (socket < 0)
        return {errno};
    pollfd readable{socket, POLLIN, 0};
    if (::poll(&readable, 1, replyPatienceMs) == 0)
        return {ETIMEDOUT};
    std::array<char, 512> bytes{};
    const auto size = ::recv(socket, bytes.data(), bytes.size(), 0);
    return size > 0 ? Answer{0, std::string(bytes.data(), size)} : Answer{size < 0 ? errno : ENODATA};
}

/// A name that starts with "@" is abstract.
Answer connectUnix(const Arguments& given)
{
    std::string name = given[0];
    if (name.starts_with('@')) {
        name[0] = '\0';
    } else if (const auto slash = name.rfind('/'); slash != std::string::npos) {
        // The whole path may be too long for an address.
        if (::chdir(name.substr(0, slash + 1).c_str()) < 0)
            return {errno};
        name.erase(0, slash + 1);
    }
    sockaddr_un peer{.sun_family = AF_UNIX};
    if (name.size() >= sizeof peer.sun_path)
        return {ENAMETOOLONG};
    name.copy(peer.sun_path, name.size());
    return answerOf(connectTo(AF_UNIX, SOCK_STREAM, peer, offsetof(sockaddr_un, sun_path) + name.size()));
}

/// Asks the name server at given[0] for the address of given[1].
Answer lookUp(const Arguments& given)
{
    std::string query("\x70\x64\1\0\0\1\0\0\0\0\0\0", 12);
    const std::string name = given[1] + '.';
    for (std::size_t start = 0, dot = 0; (dot = name.find('.', start)) != std::string::npos; start = dot + 1)
        query += static_cast<char>(dot - start) + name.substr(start, dot - start);
    query.append("\0\0\1\0\1", 5);
    Answer reply = awaitReply(sendOn(connectInet(SOCK_DGRAM, given[0], 53), query));
    if (reply.error != 0)
        return reply;
    // One record follows the question, and ends with the address.
    if (reply.text.size() < query.size() + 16)
        return {ENODATA};
    std::array<char, INET_ADDRSTRLEN> address{};
    return {0, ::inet_ntop(AF_INET, &reply.text[reply.text.size() - 4], address.data(), address.size())};
}

Answer hearGreeting(const Arguments& given)
{
    return awaitReply(connectInet(SOCK_STREAM, given[0], std::stoi(given[1])));
}

Answer sendDatagram(const Arguments& given)
{
    return answerOf(sendOn(connectInet(SOCK_DGRAM, given[0], std::stoi(given[1])), "probe"));
}

Answer exchangeDatagram(const Arguments& given)
{
    return awaitReply(sendOn(connectInet(SOCK_DGRAM, given[0], std::stoi(given[1])), "probe"));
}

/// Takes a family, a type and a protocol as numbers. The socket is never used.
Answer makeSocket(const Arguments& given)
{
    return answerOf(::socket(std::stoi(given[0]), std::stoi(given[1]), std::stoi(given[2])));
}

} // namespace

Operations socketOperations()
{
    return {
        {"unix", {1, connectUnix}},
        {"look-up", {2, lookUp}},
        {"tcp", {2, hearGreeting}},
        {"tcp-connect",
         {2,
          [](const Arguments& given) {
              return answerOf(connectInet(SOCK_STREAM, given[0], std::stoi(given[1])));
          }}},
        {"udp", {2, exchangeDatagram}},
        {"udp-send", {2, sendDatagram}},
        {"socket", {3, makeSocket}},
    };
}

} // namespace paddock::probe
