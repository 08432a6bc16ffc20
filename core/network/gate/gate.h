#pragma once

#include "core/base/sys/fd.h"
#include "core/base/sys/lookup.h"
#include "core/network/gate/events.h"
#include "core/network/gate/ports.h"
#include "core/policy/model/proxy.h"

#include <functional>
#include <memory>
#include <sys/socket.h>
#include <sys/types.h>

/// The only way out of a sandbox: its resolver, and the relay that decides each TCP connection.
namespace paddock::gate {

/// The four sockets of isolation::Endpoints, and the sandbox's own /proc.
struct Descriptors {
    sys::UniqueFd gate;
    sys::UniqueFd resolverUdp;
    sys::UniqueFd resolverTcp;
    sys::UniqueFd socketDiag;
    sys::UniqueFd proc; ///< A folder descriptor; O_PATH will do.
};

/// Leads a name to a server of Paddock's own on 127.0.0.1. The name needs allowing like any other, but
/// is not looked up and needs no decision about its address.
struct FixedRoute {
    std::string host;
    std::uint16_t port = 0;
    std::uint16_t loopbackPort = 0;
};

/// For each sandbox. A connection past a limit is denied, with the limit as its rule.
struct Limits {
    std::size_t held = 256;
    std::size_t open = 1024; ///< Held ones included.
    std::size_t names = 16384;
};

struct Options {
    std::vector<FixedRoute> routes;
    /// Never dialled on any address of this machine, whatever the rules say.
    std::vector<std::uint16_t> forbiddenPorts;
    /// Lists the sandbox's processes by their pids outside the sandbox. With it, the gate can also name
    /// programs that made themselves non-dumpable. Called on the gate thread, and only when there are such.
    std::function<std::vector<pid_t>()> hostPids;
    Limits limits;
    policy::Proxies proxies;
    /// Called on threads of its own, and may block.
    std::function<Result<sys::RawAddresses>(const std::string& name)> lookUp = sys::lookUpHost;
    std::function<Result<std::string>(const std::string& name, std::uint16_t type)> lookUpRecords =
        sys::lookUpRecords;
    /// The names that the machine points at its loopback. A connection to one goes to `leadInside`, on the
    /// gate thread, if a program of the sandbox listens on that port.
    std::vector<std::string> loopbackNames;
    std::function<void(sys::UniqueFd client, std::uint16_t port)> leadInside;
    /// If set, it is called in place of connect(), and returns 0 or the errno.
    std::function<int(int socket, const sockaddr* address, socklen_t size)> connect;
};

using Rules = std::shared_ptr<const policy::NetworkRules>;

/// What one connection has carried so far.
struct Traffic {
    std::uint64_t connection = 0;
    std::uint64_t sent = 0;
    std::uint64_t received = 0;
};

class DescriptorBudget;
class Interceptor;

/// One sandbox's gate, with a thread of its own. Every method is thread-safe and returns at once; calls
/// take effect in the order they were made.
class SandboxGate {
public:
    SandboxGate(const SandboxGate&) = delete;
    SandboxGate& operator=(const SandboxGate&) = delete;
    ~SandboxGate();

    /// Closes everything, and waits while the last ends are reported. No callback runs afterwards, and later
    /// calls do nothing. It is for the owner's thread.
    void close();

    /// Decides held connections afresh, and closes open ones that the rules no longer allow. One that was
    /// allowed by decide() is closed only by a deny rule.
    void setRules(Rules rules);
    /// From now on, it is offered each allowed connection.
    void setInterceptor(std::shared_ptr<Interceptor> interceptor);
    /// Runs `task` on the gate's thread, where it may use the interceptor, and then acts like setRules().
    void tellInterceptor(std::function<void()> task);
    /// Answers one wait; `rule` says who decided. Does nothing if that wait is over.
    void decide(Hold hold, bool allow, std::string rule);
    /// Calls `report` on the gate's thread for each open connection, and then destroys it. If the gate closes
    /// first, it is only destroyed.
    void measure(std::function<void(Traffic)> report);
    /// While paused, no byte moves and nothing is decided. Other calls take effect afterwards.
    void setPaused(bool paused);
    /// For connections that are dialled from now on.
    void setProxies(policy::Proxies proxies);
    void setForbiddenPorts(std::vector<std::uint16_t> ports);

    void openHostPort(HostPort hostPort);
    /// Also closes its connections.
    void closeHostPort(std::uint16_t port);
    void relayInbound(InboundConnection inbound);
    /// Closes the connections that came in through a port of the machine.
    void closeInboundConnections(std::uint16_t hostPort);
    /// Calls `done` on the gate thread.
    void findListeners(std::function<void(std::vector<Listening>)> done);

private:
    friend class Gate;
    struct Thread;
    explicit SandboxGate(std::unique_ptr<Thread> thread);

    std::unique_ptr<Thread> m_thread;
};

/// One for the process. It shares out the descriptors that RLIMIT_NOFILE allows when it is made, so that
/// no sandbox can use up those of the daemon or of another sandbox. SandboxGates may outlive it.
class Gate {
public:
    Gate();

    /// Starts serving a sandbox. Callbacks may run before this returns.
    Result<std::unique_ptr<SandboxGate>> open(Descriptors descriptors, Rules rules, Observer observer,
                                              Options options = {});

private:
    std::shared_ptr<DescriptorBudget> m_budget;
};

} // namespace paddock::gate
