#pragma once

#include "core/network/gate/gate.h"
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

    Lookups(asio::io_context& io, const Options& options);
    Lookups(const Lookups&) = delete;
    Lookups& operator=(const Lookups&) = delete;
    /// Does not wait: a lookup cannot be interrupted, so a busy thread ends by itself later.
    ~Lookups();

    /// Calls `done` from `io`, unless forget() comes first. Askers of one name share a lookup.
    void resolve(const std::string& name, std::uint64_t asker, Done done);
    void forget(const std::string& name, std::uint64_t asker);

    /// The same for the name server's whole reply about another type of record.
    void resolveRecords(const std::string& name, std::uint16_t type, std::uint64_t asker,
                        std::function<void(const Result<std::string>&)> done);

private:
    using Key =
        std::pair<std::string, std::uint16_t>; ///< A name, and a type of record or 0 for its addresses.
    using Found = Result<std::vector<std::string>>;
    using OnFound = std::function<void(const Found&)>;
    struct Queue;
    void enqueue(const Key& key, std::uint64_t asker, OnFound done);
    static void work(const std::shared_ptr<Queue>& queue);
    void deliver(const Key& key, const Found& result);

    asio::io_context& m_io;
    std::shared_ptr<Queue> m_queue;
    std::map<Key, std::map<std::uint64_t, OnFound>> m_askers;
};

} // namespace paddock::gate
