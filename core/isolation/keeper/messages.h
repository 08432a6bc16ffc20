#pragma once

#include "core/base/sys/lookup.h"
#include "core/isolation/wire/messages.h"

/// All that is said to a keeper, and heard back. See keeper.h.
namespace paddock::keeper {

constexpr std::uint32_t daemonMessageLimit = 64 << 20;
constexpr std::uint32_t runnerMessageLimit = 1 << 10;

/// The first message to every daemon. It comes with the keeper's pidfd. Its form never changes, so that any
/// release can read it.
struct Greeting {
    static constexpr wire::Kind kind = wire::Kind::Keeper;
    std::uint32_t protocol = 0;
};

// ---- From the daemon

/// Valid once, as the first request. It comes with the helper's user namespace, and is answered with Linked.
/// Without it, the keeper only holds notes.
struct StartRunner {
    std::string rootsFolder;                   ///< For FindRoots.
    std::vector<std::uint16_t> forbiddenPorts; ///< Those of the machine's loopback that Connect refuses.
};
/// Replaces them, and is answered with Noted.
struct ForbidPorts {
    std::vector<std::uint16_t> ports;
};
/// Something for the next daemon, with any descriptors. It replaces what had this key.
struct Keep {
    std::string key;
    std::string bytes;
};
struct Forget {
    std::string key;
};
/// From now on the sandbox goes on without a daemon. It comes with a socket on which later daemons connect,
/// that socket's file, and the helper's control socket if there is a sandbox.
struct Outlast {};
/// Kills runner and sandbox, and exits once they have gone.
struct End {};
using FromDaemon = std::variant<StartRunner, Keep, Forget, Outlast, End, ForbidPorts>;

// ---- To the daemon. One that adopts first gets each Keep back.

/// Comes with a new socket to the runner and the runner's pidfd, and at a start then with its PID namespace.
struct Linked {
    std::int32_t runnerPid = 0;
};
struct Noted {};
using ToDaemon = std::variant<Keep, Linked, Error, Noted>;

// ---- From the runner. Each comes with a socket, which gets the encoded answer and is then closed.

struct LookUp {
    using Answer = Result<sys::RawAddresses>;
    std::string name;
};
struct LookUpRecords {
    using Answer = Result<std::string>;
    std::string name;
    std::uint16_t type = 0;
};
/// The system's authorities whose subject has this hash, as PEM.
struct FindRoots {
    using Answer = std::string;
    std::uint32_t hash = 0;
};
/// Calls connect() on a second socket that comes with it. The answer is 0 or the errno.
struct Connect {
    using Answer = std::int32_t;
    std::vector<std::uint8_t> address; ///< A sockaddr_in or sockaddr_in6.
};
using FromRunner = std::variant<LookUp, FindRoots, Connect, LookUpRecords>;

// ---- To the runner

/// Comes with a socket to a daemon, which replaces any earlier one.
struct NewDaemon {
    static constexpr wire::Kind kind = wire::Kind::Keeper;
};

} // namespace paddock::keeper
