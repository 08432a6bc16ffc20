#pragma once

#include "core/base/sys/fd.h"

#include <atomic>
#include <thread>

namespace paddock::test {

/// Answers each HTTP request with the same body, on an address of the test world.
class MockServer {
public:
    /// Port 0 takes a free one.
    MockServer(const char* address, std::uint16_t port, std::string body);
    ~MockServer();

    std::uint16_t port() const { return m_port; }
    int connections() const { return m_connections; }

private:
    void serve(const std::string& reply);

    sys::UniqueFd m_listener;
    std::uint16_t m_port = 0;
    std::atomic<int> m_connections = 0;
    std::thread m_thread;
};

} // namespace paddock::test
