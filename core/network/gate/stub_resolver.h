#pragma once

#include "core/network/gate/listener.h"
#include "core/network/gate/name_table.h"

#include <list>

namespace paddock::gate {

/// Serves a sandbox's DNS over UDP and TCP from its NameTable, and asks nobody else. It must outlive the
/// running of `io`.
class StubResolver {
public:
    /// `overflowed` is called when the table first turns a name away.
    StubResolver(asio::io_context& io, sys::UniqueFd udp, sys::UniqueFd tcp, NameTable& names,
                 std::function<void()> overflowed);

private:
    struct Client {
        Socket socket;
        std::array<unsigned char, 2> length{};
        std::string message;
    };
    using ClientPointer = std::shared_ptr<Client>;

    std::string answer(std::string_view query);
    void waitForDatagram();
    void admit(Socket socket);
    void readLength(const ClientPointer& client);
    void readQuery(const ClientPointer& client);
    void writeReply(const ClientPointer& client);

    NameTable& m_names;
    std::function<void()> m_overflowed;
    Watched m_udp;
    Listener m_tcp;
    /// Oldest first. Each is owned by the operation that it waits for.
    std::list<std::weak_ptr<Client>> m_clients;
};

} // namespace paddock::gate
