#pragma once

#include "core/base/text/masks.h"
#include "core/isolation/confinement/attempts.h"
#include "core/isolation/limits/limits.h"
#include "core/network/gate/gate.h"
#include "core/network/http/plan.h"
#include "core/policy/model/policy.h"
#include "core/supervisor/protocol/session.h"

/// All that the daemon tells a runner: the verbs of a sandbox. One that has a `Reply` is answered with a
/// Result of that. They take effect in order.
namespace paddock::runner {

/// A reply with nothing to say.
struct Done {};

// ---- The run

/// Valid once, as the first. The reply says that the runner is confined.
struct Start {
    using Reply = Done;
    /// These come after those of wire::Started.
    enum Fd : std::uint8_t {
        InitChannel = wire::Started::FdCount,
        AskListener,
        AgentEvents,
        RenameMutex,
        FdCount
    };
    limits::Limits limits;
    cgroup::Location cgroup;
    std::vector<std::string> ownFolders; ///< See DiskMeter::Folders, as for the next.
    std::vector<std::string> sharedFolders;
};

/// Cuts the traffic, asks every process to end, and kills what is left after a moment.
struct Stop {
    api::EndReason reason = api::EndReason::Stopped;
    std::string message; ///< For the commands' error.
};

/// Kills it at once.
struct Abort {
    Error cause;
};

/// Halts the processes, the traffic and the time limits, or lets them go on.
struct Suspend {
    using Reply = Done;
    bool suspended = false;
};

/// Halts the processes for as long as any such hold lasts, which is no longer than this daemon.
struct Freeze {
    using Reply = Done;
    std::uint64_t hold = 0;
};
struct Thaw {
    std::uint64_t hold = 0;
};

/// Only a daemon can take back a grant that runs out. So if none is there at this time, the sandbox pauses
/// until one sets it anew.
struct SetDeadline {
    std::int64_t time = 0; ///< Milliseconds since 1970, or 0 for never.
};

struct SetLimits {
    using Reply = Done;
    limits::Limits limits;
};

struct Measure {
    struct Reply {
        limits::Usage usage;
        std::uint64_t sent = 0; ///< By all its connections so far.
        std::uint64_t received = 0;
        std::vector<gate::Traffic> open; ///< Empty while the gate is paused.
    };
};

/// Whether it has shown no sign of life for some seconds.
struct IsDormant {
    using Reply = bool;
};

struct ListProcesses {
    struct Process {
        std::int32_t pid = 0;
        std::int32_t parent = 0;
        std::uint64_t started = 0;
        std::chrono::milliseconds cpuTime{};
        std::uint64_t memory = 0;
    };
    using Reply = std::vector<Process>;
};

/// Code::NotFound if the pid has passed to a process that `started` at another time.
struct SignalProcess {
    using Reply = Done;
    std::int32_t pid = 0;
    std::uint64_t started = 0;
    std::int32_t number = 0;
};

/// For the self-check. The reply is that of confinement::make().
struct MakeAttempt {
    using Reply = std::int32_t;
    confinement::Attempt attempt;
};

/// These reports are safe, and need not be sent again.
struct Acknowledge {
    std::vector<std::uint64_t> reports;
};

/// `bytes` hold the question's `Answer`.
struct Answer {
    std::uint64_t question = 0;
    std::string bytes;
};

// ---- Commands

struct Spawn {
    struct Reply {
        bool denied = false; ///< By a command rule, so its end follows at once.
    };
    wire::Spawn request;
    std::string session;
    session::Streams streams;
    text::Masks masks; ///< Only for secrets that the command is handed anyway.
};

/// To standard input, or with `asKeys` to the terminal even if that is a pipe. Answered once it is written.
struct Write {
    using Reply = Done;
    std::uint32_t command = 0;
    std::string bytes;
    bool asKeys = false;
};
struct Resize {
    std::uint32_t command = 0;
    session::Size size;
};
struct SetColors {
    std::uint32_t command = 0;
    session::Colors colors;
};
struct CloseStream {
    std::uint32_t command = 0;
    session::Stream stream{};
};
struct SignalCommand {
    std::uint32_t command = 0;
    std::int32_t number = 0; ///< Or wire::Signal::killTree.
};
/// While paused no output is read, so the command waits as it would for a slow pipe.
struct PauseOutput {
    std::uint32_t command = 0;
    bool paused = false;
};
/// The reply shows all the output that came before it.
struct Repaint {
    using Reply = session::Screen;
    std::uint32_t command = 0;
};
/// A look at the place where text would be typed.
struct Glance {
    struct Reply {
        std::vector<std::string> rows; ///< See terminal::rowsAroundCursor().
        bool isReady = false;          ///< They match one of `ready`.
        bool takesPastes = false;
        bool isBlank = true;
    };
    std::uint32_t command = 0;
    std::vector<std::string> ready;
};
/// Draws on a command's terminal, as if it had written this itself.
struct Draw {
    std::uint32_t command = 0;
    std::string bytes;
};

struct SetCommandRules {
    policy::Policy::Commands rules;
};

// ---- The agent

/// For the agent, and for the results of the commands that run.
struct NoteDenial {
    api::Denial denial;
};
/// Adds a line to the file that the sandbox reads as $PADDOCK_EVENTS.
struct TellAgent {
    std::string line;
};
/// Where a hook's JSON has each fact; see agents::ReportFields. The usual keys are read besides.
struct SetHookFields {
    std::vector<std::string> conversation;
    std::vector<std::string> tool;
    std::vector<std::string> detail;
    std::vector<std::string> prompt;
    std::vector<std::string> reply;
    std::vector<std::string> question;
    std::vector<std::string> tokens;
};

// ---- The network

/// Until then no connection is answered.
struct OpenGate {
    std::vector<gate::FixedRoute> routes;
    std::vector<std::uint16_t> forbiddenPorts;
    policy::Proxies proxies;
    std::string extraRoots; ///< More certificate authorities to trust where TLS is opened, as PEM.
    std::vector<std::string> loopbackNames;
    policy::NetworkRules rules;
};
struct SetRules {
    policy::NetworkRules rules;
};
struct SetProxies {
    policy::Proxies proxies;
};
struct SetForbiddenPorts {
    std::vector<std::uint16_t> ports;
};
struct SetHttpPlan {
    http::Plan plan;
};
/// See http::issueLeaf().
struct SetLeaf {
    std::string host;
    std::string pem;
};

struct ListListeners {
    using Reply = std::vector<gate::Listening>;
};
/// The reply comes with a socket that is connected to a port of the sandbox's loopback.
struct ConnectInside {
    using Reply = Done;
    std::uint16_t port = 0;
};
/// Brings in a port of the machine's loopback, unless it is in already.
struct OpenHostPort {
    using Reply = Done;
    std::uint16_t port = 0;
    std::string rule;
};
struct CloseHostPort {
    std::uint16_t port = 0;
};
/// Comes with sockets that listen on `hostPort` of the machine, whose connections lead to `port` inside.
struct OpenForward {
    std::uint16_t port = 0;
    std::uint16_t hostPort = 0;
};
struct CloseForward {
    std::uint16_t hostPort = 0;
    bool withConnections = false;
};

struct Order {
    std::uint64_t call = 0; ///< For the reply. 0 if there is none.
    std::variant<Start, Stop, Abort, Suspend, Freeze, Thaw, SetDeadline, SetLimits, Measure, IsDormant,
                 ListProcesses, SignalProcess, Acknowledge, Answer, Spawn, Write, Resize, SetColors,
                 CloseStream, SignalCommand, PauseOutput, Repaint, Glance, Draw, SetCommandRules, NoteDenial,
                 TellAgent, SetHookFields, OpenGate, SetRules, SetProxies, SetForbiddenPorts, SetHttpPlan,
                 SetLeaf, ListListeners, ConnectInside, OpenHostPort, CloseHostPort, OpenForward,
                 CloseForward, MakeAttempt>
        verb;
};

constexpr std::uint32_t orderLimit = 128 << 20;

std::string encode(const Order& order);
Result<Order> decodeOrder(std::string_view bytes);

} // namespace paddock::runner
