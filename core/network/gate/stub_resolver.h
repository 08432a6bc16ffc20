#pragma once

#include "core/network/gate/listener.h"
#include "core/network/gate/lookups.h"
#include "core/network/gate/name_table.h"

#include <list>

namespace paddock::gate {

/// Serves a sandbox's DNS over UDP and TCP from its NameTable. It asks outside only for the other records of
/// a name that is allowed. It must outlive the running of `io`.
class StubResolver {
public:
    /// `rules` is read at each query. `overflowed` is called when the table first turns a name away.
    StubResolver(asio::io_context& io, sys::UniqueFd udp, sys::UniqueFd tcp, NameTable& names,
                 Lookups& lookups, const Rules& rules, std::function<void()> overflowed);

private:
    struct Client {
        Socket socket;
        std::array<unsigned char, 2> length{};
        std::string message;
    };
    using ClientPointer = std::shared_ptr<Client>;

    /// `send` gets a reply of at most `largest` bytes, now or later, unless there is none.
    void answer(std::string_view query, std::size_t largest, std::function<void(const std::string&)> send);
    void waitForDatagram();
    void admit(Socket socket);
    void readLength(const ClientPointer& client);
    void readQuery(const ClientPointer& client);
    void writeReply(const ClientPointer& client, const std::string& reply);

    NameTable& m_names;
    Lookups& m_lookups;
    const Rules& m_rules;
    std::size_t m_referred = 0; ///< Queries that wait for the machine's name server.
    std::uint64_t m_lastReferral = 0;
    std::function<void()> m_overflowed;
    Watched m_udp;
    Listener m_tcp;
    /// Oldest first. Each is owned by the operation that it waits for.
    std::list<std::weak_ptr<Client>> m_clients;
};

} // namespace paddock::gate
