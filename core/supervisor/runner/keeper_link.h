#pragma once

#include "core/isolation/keeper/messages.h"

#include <mutex>

namespace paddock::runner {

/// The runner's connection to its keeper.
class KeeperLink {
public:
    explicit KeeperLink(wire::Channel channel) : m_channel(std::move(channel)) {}

    /// For the main loop, which alone reads it.
    wire::Channel& channel() { return m_channel; }

    /// These block, and are thread-safe.
    Result<sys::RawAddresses> lookUp(const std::string& name);
    std::string findRoots(std::uint32_t hash);

private:
    template <typename Request>
    Result<typename Request::Answer> ask(const Request& request);

    wire::Channel m_channel;
    std::mutex m_sending;
};

} // namespace paddock::runner
