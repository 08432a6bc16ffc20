#pragma once

#include "core/base/sys/result.h"
#include "core/policy/model/network_rules.h"

#include <functional>

namespace paddock::gate {

/// One wait for a decision. A connection can wait twice: for its name, then for the private address that
/// the name resolved to. They are told apart so that a late answer to the first never answers the second.
struct Hold {
    std::uint64_t connection = 0;
    bool isPrivate = false;

    auto operator<=>(const Hold&) const = default;
};

/// A verdict. A connection gets one Hold for each wait, and then one Allow or Deny unless it ends first.
struct ConnectEvent {
    std::uint64_t connection = 0; ///< Counts from 1 in each sandbox.
    std::string host;
    std::uint16_t port = 0;
    std::string target; ///< HOST:PORT, in the form that policy::parseHostRule() reads.
    policy::Verdict verdict = policy::Verdict::Deny;
    std::string rule;       ///< What decided, in words.
    std::optional<int> pid; ///< As the sandbox sees it; empty if the process had gone.
    std::string process;    ///< The program's name: bytes from the sandbox.
    bool isPrivate = false; ///< The verdict is about the private `address`.
    std::string address;
    bool quiet = false; ///< A denial that is recorded, and that nobody is told about.

    Hold hold() const { return {connection, isPrivate}; }
};

/// The end of a connection that was allowed, or that ended while held.
struct DisconnectEvent {
    std::uint64_t connection = 0;
    std::string host;
    std::uint16_t port = 0;
    std::uint64_t sent = 0; ///< Bytes from the sandbox.
    std::uint64_t received = 0;
    std::optional<std::string> error;
};

/// Called in order on the sandbox's gate thread. A callback that blocks stalls that sandbox's network.
/// It may call the SandboxGate, but not destroy it. Any may be left empty.
struct Observer {
    std::function<void(ConnectEvent)> connect;
    std::function<void(DisconnectEvent)> disconnect;
    /// Exactly once for each Hold verdict, however the wait ends, and before the event that tells how.
    std::function<void(Hold)> released;
    /// A sentence for the user about a limit that no connection's event can carry. Once for each limit.
    std::function<void(std::string)> notice;
    /// The gate has closed for good after an exception, and lets nothing through. May be empty.
    std::function<void(const Error&)> failed;
};

} // namespace paddock::gate
