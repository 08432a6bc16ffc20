#pragma once

#include "core/base/sys/fd.h"
#include "core/policy/model/address.h"

#include <vector>

namespace paddock::gate {

/// The ends of a connection as the program in the sandbox sees them.
struct Flow {
    policy::Address source;
    std::uint16_t sourcePort = 0;
    policy::Address destination;
    std::uint16_t destinationPort = 0;
};

/// The flow behind a socket that the gate accepted. Empty if it was not redirected, as when a program
/// connects to the gate's own port. If the source port clashed with an earlier connection's, the
/// redirect has changed it, and so it is wrong here.
std::optional<Flow> flowOf(int accepted);
/// The same for a connection that was made to the socket itself.
std::optional<Flow> loopbackFlowOf(int accepted);

/// Asks the kernel about the TCP sockets in a sandbox's network namespace.
class SocketTable {
public:
    struct Entry {
        Flow flow;
        std::uint32_t inode = 0; ///< 0 once no process has the socket open.
    };

    explicit SocketTable(sys::UniqueFd socketDiag) : m_socket(std::move(socketDiag)) {}

    std::optional<Entry> find(const Flow& flow);
    /// Every open socket with the flow's destination. Slow: the kernel walks the whole machine's table.
    std::vector<Entry> findByDestination(const Flow& flow);
    /// Those that take connections for 127.0.0.1 or ::1. The source is where they listen.
    std::vector<Entry> findListeners();

private:
    /// A flow with no destination port stands for the listeners.
    std::vector<Entry> ask(const Flow& flow, std::uint8_t family, bool dump);

    sys::UniqueFd m_socket;
    std::uint32_t m_sequence = 0;
};

} // namespace paddock::gate
