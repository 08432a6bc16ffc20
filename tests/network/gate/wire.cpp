#include "tests/network/gate/wire.h"

#include "tests/support/world/expect.h"

#include <netdb.h>
#include <poll.h>
#include <random>

namespace paddock::test {
namespace {

constexpr int patienceMs = 30000;

std::unique_ptr<addrinfo, void (*)(addrinfo*)> numericAddress(const std::string& address, std::uint16_t port)
{
    const addrinfo hints{.ai_flags = AI_NUMERICHOST};
    addrinfo* found = nullptr;
    if (::getaddrinfo(address.c_str(), std::to_string(port).c_str(), &hints, &found) != 0)
        throw std::runtime_error("not an address: " + address);
    return {found, ::freeaddrinfo};
}

void awaitInput(int socket)
{
    if (!sys::waitFor(socket, POLLIN, patienceMs))
        throw std::runtime_error("nothing arrived");
}

} // namespace

int connectTo(int socket, const std::string& address, std::uint16_t port)
{
    const auto to = numericAddress(address, port);
    return ::connect(socket, to->ai_addr, to->ai_addrlen) == 0 ? 0 : errno;
}

int bindTo(int socket, const std::string& address, std::uint16_t port)
{
    const int on = 1;
    ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    const auto to = numericAddress(address, port);
    return ::bind(socket, to->ai_addr, to->ai_addrlen) == 0 ? 0 : errno;
}

std::uint16_t localPort(int socket)
{
    sockaddr_in6 address{}; // The port is at the same place in both families.
    socklen_t size = sizeof address;
    must(check(::getsockname(socket, reinterpret_cast<sockaddr*>(&address), &size), "naming a socket"));
    return ntohs(address.sin6_port);
}

void sendAll(int socket, std::string_view bytes)
{
    must(sys::writeAll(socket, bytes));
}

std::string receive(int socket, std::size_t size)
{
    std::string bytes(size, '\0');
    std::size_t have = 0;
    while (have < size) {
        awaitInput(socket);
        const auto count = ::recv(socket, bytes.data() + have, size - have, 0);
        if (count <= 0)
            break;
        have += count;
    }
    bytes.resize(have);
    return bytes;
}

int howItEnds(int socket)
{
    awaitInput(socket);
    char byte = 0;
    const auto count = ::recv(socket, &byte, 1, 0);
    return count < 0 ? errno : -static_cast<int>(count);
}

std::string noise(std::size_t size, unsigned seed)
{
    std::mt19937_64 random(seed);
    std::vector<std::uint64_t> words(size / 8 + 1);
    for (auto& word : words)
        word = random();
    return {reinterpret_cast<const char*>(words.data()), size};
}

Server::Server(const std::string& address, std::uint16_t port)
    : m_socket(::socket(address.contains(':') ? AF_INET6 : AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0))
{
    if (bindTo(m_socket.get(), address, port) != 0 || ::listen(m_socket.get(), SOMAXCONN) != 0)
        throw std::runtime_error("cannot listen on " + address);
}

sys::UniqueFd Server::accept() const
{
    awaitInput(m_socket.get());
    return must(sys::ownFd(::accept4(m_socket.get(), nullptr, nullptr, SOCK_CLOEXEC), "accepting"));
}

bool Server::wasDialled() const
{
    return sys::waitFor(m_socket.get(), POLLIN, 0);
}

void Server::answerHttp(const std::string& body) const
{
    const auto socket = accept();
    for (std::string request; !request.ends_with("\r\n\r\n");) {
        const auto byte = receive(socket.get(), 1);
        if (byte.empty())
            throw std::runtime_error("the request was cut short");
        request += byte;
    }
    sendAll(socket.get(),
            "HTTP/1.1 200 OK\r\nContent-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body);
}

} // namespace paddock::test
