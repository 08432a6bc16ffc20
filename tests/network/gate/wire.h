#pragma once

#include "core/base/sys/fd.h"

#include <cstdint>

/// Blocking sockets for both ends of a test. Waits are bounded, and failures throw.
namespace paddock::test {

/// These return errno, or 0.
int connectTo(int socket, const std::string& address, std::uint16_t port);
int bindTo(int socket, const std::string& address, std::uint16_t port);
std::uint16_t localPort(int socket);

void sendAll(int socket, std::string_view bytes);
/// Fewer bytes only if the stream ends or fails.
std::string receive(int socket, std::size_t size);
/// Reads once more: 0 for a clean end, errno for a failure, and -1 for data.
int howItEnds(int socket);

/// Bytes in which any loss, repeat or swap shows.
std::string noise(std::size_t size, unsigned seed);

/// A listening socket in the test world, whose connections the test itself serves.
class Server {
public:
    explicit Server(const std::string& address, std::uint16_t port = 0);

    std::uint16_t port() const { return localPort(m_socket.get()); }
    sys::UniqueFd accept() const;
    bool wasDialled() const;
    /// Accepts one HTTP request and answers it.
    void answerHttp(const std::string& body) const;

private:
    sys::UniqueFd m_socket;
};

} // namespace paddock::test
