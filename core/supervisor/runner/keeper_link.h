#pragma once

#include "core/isolation/keeper/messages.h"

#include <mutex>
#include <sys/socket.h>

namespace paddock::runner {

/// The runner's connection to its keeper.
class KeeperLink {
public:
    explicit KeeperLink(wire::Channel channel) : m_channel(std::move(channel)) {}

    /// For the main loop, which alone reads it.
    wire::Channel& channel() { return m_channel; }

    /// These block, and are thread-safe.
    Result<sys::RawAddresses> lookUp(const std::string& name);
    Result<std::string> lookUpRecords(const std::string& name, std::uint16_t type);
    std::string findRoots(std::uint32_t hash);
    /// In place of the system call, which a runner lacks. Returns 0 or the errno.
    int connect(int socket, const sockaddr* address, socklen_t size);

private:
    template <typename Request>
    Result<typename Request::Answer> ask(const Request& request, std::vector<int> fds = {});

    wire::Channel m_channel;
    std::mutex m_sending;
};

} // namespace paddock::runner
