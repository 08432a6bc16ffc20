#pragma once

#include "core/base/sys/lookup.h"
#include "core/network/gate/sockets.h"

#include <functional>
#include <map>

namespace paddock::gate {

using Addresses = std::vector<policy::Address>;

/// Resolves allowed names on threads that belong to one sandbox. Nothing is
/// remembered, so a change of network or VPN counts at once.
class Lookups {
public:
    /// Gets at least one address, best first, or why there is none.
    using Done = std::function<void(const Result<Addresses>&)>;

    using LookUp = std::function<Result<sys::RawAddresses>(const std::string&)>;

    Lookups(asio::io_context& io, LookUp lookUp);
    Lookups(const Lookups&) = delete;
    Lookups& operator=(const Lookups&) = delete;
    /// Does not wait: a lookup cannot be interrupted, so a busy thread ends by itself later.
    ~Lookups();

    /// Calls `done` from `io`, unless forget() comes first. Askers of one name share a lookup.
    void resolve(const std::string& name, std::uint64_t asker, Done done);
    void forget(const std::string& name, std::uint64_t asker);

private:
    struct Queue;
    static void work(const std::shared_ptr<Queue>& queue);
    void deliver(const std::string& name, const Result<Addresses>& result);

    asio::io_context& m_io;
    std::shared_ptr<Queue> m_queue;
    std::map<std::string, std::map<std::uint64_t, Done>> m_askers;
};

} // namespace paddock::gate
