#include "tests/support/cli/mock_server.h"

#include "tests/support/world/expect.h"

#include <arpa/inet.h>
#include <poll.h>
#include <unistd.h>

namespace paddock::test {

MockServer::MockServer(const char* address, std::uint16_t port, std::string body)
    : m_listener(must(sys::ownFd(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "making a socket")))
{
    const int on = 1;
    ::setsockopt(m_listener.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    sockaddr_in where{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {::inet_addr(address)}};
    socklen_t size = sizeof where;
    must(check(::bind(m_listener.get(), reinterpret_cast<sockaddr*>(&where), size), "binding", address));
    must(check(::listen(m_listener.get(), 256), "listening"));
    must(check(::getsockname(m_listener.get(), reinterpret_cast<sockaddr*>(&where), &size),
               "naming a socket"));
    m_port = ntohs(where.sin_port);
    m_thread = std::thread([this, body = std::move(body)] {
        serve("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: " + std::to_string(body.size()) +
              "\r\n\r\n" + body);
    });
}

MockServer::~MockServer()
{
    ::shutdown(m_listener.get(), SHUT_RDWR);
    m_thread.join();
}

void MockServer::serve(const std::string& reply)
{
    while (const sys::UniqueFd client{::accept4(m_listener.get(), nullptr, nullptr, SOCK_CLOEXEC)}) {
        ++m_connections;
        std::string request;
        for (char byte = 0; !request.ends_with("\r\n\r\n") && sys::waitFor(client.get(), POLLIN, 30000) &&
                            ::read(client.get(), &byte, 1) == 1;)
            request += byte;
        ignore(sys::writeAll(client.get(), reply));
    }
}

} // namespace paddock::test
