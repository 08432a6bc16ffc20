#pragma once

#include "core/api/types/limit_changes.h"
#include "core/api/types/requests.h"

/// A sandbox as clients see it, and what the methods that start a command share.
namespace paddock::api {

enum class SandboxState { Starting, Running, Stopped, Interrupted, Suspended };
constexpr auto namesOf(SandboxState)
{
    return std::array{"starting", "running", "stopped", "interrupted", "suspended"};
}

/// What a sandbox's agent or command is doing.
enum class Activity { Idle, Working, Asks, Done, Interrupted };
constexpr auto namesOf(Activity)
{
    return std::array{"idle", "working", "asks", "done", "interrupted"};
}

/// Whether a sandbox stays when its command ends.
enum class Keep { Always, IfChanged, Never };
constexpr auto namesOf(Keep)
{
    return std::array{"always", "if-changed", "never"};
}

/// Why a run ended.
enum class EndReason { Exited, Stopped, Timeout, DiskFull, Interrupted };
constexpr auto namesOf(EndReason)
{
    return std::array{"exited", "stopped", "timeout", "disk-full", "interrupted"};
}

enum class LimitKind { Memory, Cpus, Processes, Disk, Time };
constexpr auto namesOf(LimitKind)
{
    return std::array{"memory", "cpus", "processes", "disk", "time"};
}

enum class AlertLevel { Warning, Hit };
constexpr auto namesOf(AlertLevel)
{
    return std::array{"warning", "hit"};
}

enum class WorkspaceMode { Copy, ReadOnly, Empty };
constexpr auto namesOf(WorkspaceMode)
{
    return std::array{"copy", "read-only", "empty"};
}

/// What happens to a host that no rule names.
enum class NetworkDefault { Ask, Deny, Log };
constexpr auto namesOf(NetworkDefault)
{
    return std::array{"ask", "deny", "log"};
}

/// Why a command did not end by itself.
enum class ExitCause {
    Timeout,
    OutOfMemory,
    TooManyProcesses,
    DiskFull,
    Denied,
    Signal,
    Stopped,
    Lost,
    NotFound,
    System,
};
constexpr auto namesOf(ExitCause)
{
    return std::array{"timeout", "out-of-memory", "too-many-processes", "disk-full", "denied", "signal",
                      "stopped", "lost",          "not-found",          "system"};
}

/// In the order of their descriptors.
enum class Pipe { Stdin, Stdout, Stderr };
constexpr auto namesOf(Pipe)
{
    return std::array{"stdin", "stdout", "stderr"};
}

struct Project {
    static constexpr const char* typeName = "Project";
    std::string path;
    std::string name;

    void fields(auto& visit)
    {
        visit("path", path, "Its folder");
        visit("name", name, "The last part of the path");
    }
    bool operator==(const Project&) const = default;
};

struct CopyProgress {
    std::int64_t files = 0;
    std::int64_t bytes = 0;

    void fields(auto& visit)
    {
        visit("files", files, "How many files have been copied so far");
        visit("bytes", bytes, "Their size");
    }
    bool operator==(const CopyProgress&) const = default;
};

struct LineCounts {
    std::int64_t added = 0;
    std::int64_t removed = 0;

    void fields(auto& visit)
    {
        visit("added", added, "How many lines were added");
        visit("removed", removed, "How many lines were removed");
    }
    bool operator==(const LineCounts&) const = default;
};

struct RunningTerminal {
    std::string session;
    std::string program;
    int bells = 0;
    std::string message;

    void fields(auto& visit)
    {
        visit("session", session, "The id of the command's session");
        visit("program", program, "The name of its program");
        visit("bells", bells, "Counts its bells and notifications, one a second at most");
        visit("message", message, nullIfEmpty, "The words of the last of those");
    }
    bool operator==(const RunningTerminal&) const = default;
};

struct ForkOrigin {
    std::string sandbox;
    std::string at;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, "That sandbox's name");
        visit("at", at, "A snapshot's tag, `start` or `now`");
    }
    bool operator==(const ForkOrigin&) const = default;
};

struct HiddenFile {
    std::string path;
    bool tracked = false;

    void fields(auto& visit)
    {
        visit("path", path, "Relative to the project");
        visit("tracked", tracked, "If true, it can still be read from git's history");
    }
    bool operator==(const HiddenFile&) const = default;
};

/// What a run was given, for the user to see.
struct Reach {
    WorkspaceMode workspace = WorkspaceMode::Copy;
    std::vector<std::string> hosts;
    NetworkDefault otherHosts = NetworkDefault::Ask;
    std::vector<std::string> mounts;
    std::vector<std::string> volumes;
    std::vector<std::string> devices;
    bool nestedNamespaces = false;
    bool containers = false;

    void fields(auto& visit)
    {
        visit("workspace", workspace, "How it sees the project");
        visit("hosts", hosts, "The hosts that rules allow");
        visit("other_hosts", otherHosts, "What happens to a host that no rule names");
        visit("mounts", mounts, "The other files and folders of the machine that it sees");
        visit("volumes", volumes, "The names of its volumes");
        visit("devices", devices, "The devices that it was given");
        visit("nested_namespaces", nestedNamespaces, "Whether it may make namespaces of its own");
        visit("containers", containers, "Whether it may run containers");
    }
    bool operator==(const Reach&) const = default;
};

struct HeldSecret {
    std::string env;
    std::vector<std::string> hosts;
    bool plain = false;

    void fields(auto& visit)
    {
        visit("env", env, "The name of its variable");
        visit("hosts", hosts, "The hosts that get its real value");
        visit("plain", plain, "Whether the sandbox has the real value, rather than a placeholder");
    }
    bool operator==(const HeldSecret&) const = default;
};

struct Limits {
    static constexpr const char* typeName = "Limits";
    std::int64_t memory = 0;
    double cpus = 0;
    std::int64_t processes = 0;
    std::int64_t disk = 0;
    std::optional<std::int64_t> timeMs;
    std::optional<std::int64_t> tokens;
    std::vector<LimitKind> approximate;

    void fields(auto& visit)
    {
        visit("memory", memory, "In bytes");
        visit("cpus", cpus, "How many processors it may keep busy");
        visit("processes", processes, "Threads count too");
        visit("disk", disk, "In bytes");
        visit("time_ms", timeMs, "How long a run may last, or null if there is no such limit");
        visit("tokens", tokens, "How many tokens it may use, or null if there is no such limit");
        visit("approximate", approximate, "The limits that a watchdog enforces, rather than the kernel");
    }
    bool operator==(const Limits&) const = default;
};

struct LimitAlert {
    LimitKind limit = LimitKind::Memory;
    AlertLevel level = AlertLevel::Warning;
    std::string message;

    void fields(auto& visit)
    {
        visit("limit", limit, "Which limit");
        visit("level", level, "Whether it is near, or has been reached");
        visit("message", message, "A sentence for the user");
    }
    bool operator==(const LimitAlert&) const = default;
};

enum class PullRequestState { Open, Draft, Merged, Closed };
constexpr auto namesOf(PullRequestState)
{
    return std::array{"open", "draft", "merged", "closed"};
}

enum class ChecksState { None, Pending, Passed, Failed };
constexpr auto namesOf(ChecksState)
{
    return std::array{"none", "pending", "passed", "failed"};
}

enum class ReviewsState { None, Commented, Approved, ChangesRequested };
constexpr auto namesOf(ReviewsState)
{
    return std::array{"none", "commented", "approved", "changes-requested"};
}

/// How a pull request stood when the forge was last asked.
struct PullRequestStatus {
    static constexpr const char* typeName = "PullRequestStatus";
    std::int64_t number = 0;
    std::string url;
    std::string branch;
    PullRequestState state = PullRequestState::Open;
    ChecksState checks = ChecksState::None;
    ReviewsState reviews = ReviewsState::None;
    std::int64_t comments = 0;

    void fields(auto& visit)
    {
        visit("number", number);
        visit("url", url, "Its page");
        visit("branch", branch, "The branch that it would merge");
        visit("state", state);
        visit("checks", checks, "All its checks together");
        visit("reviews", reviews, "All its reviews together");
        visit("comments", comments, "How many comments it has");
    }
    bool operator==(const PullRequestStatus&) const = default;
};

/// A repository that a sandbox has beside its project.
struct Sibling {
    std::string path;
    std::string folder;
    std::string destination;

    void fields(auto& visit)
    {
        visit("path", path, "Relative to the project, such as `../lib`. Its changes' paths begin with this");
        visit("folder", folder, "The same as an absolute path");
        visit("destination", destination, nullIfEmpty, "As the sandbox's own");
    }
    bool operator==(const Sibling&) const = default;
};

struct Sandbox {
    static constexpr const char* typeName = "Sandbox";
    std::string name;
    std::string project;
    SandboxState state = SandboxState::Stopped;
    std::optional<CopyProgress> progress;
    std::string agent;
    std::string title;
    std::string program;
    Activity activity = Activity::Idle;
    Time since;
    std::string lastWords;
    std::int64_t turns = 0;
    bool unread = false;
    Time seen;
    std::int64_t tokens = 0;
    bool tokensReported = false;
    std::string attemptOf;
    std::string blueprint;
    std::string imageDigest;
    std::string pool;
    std::vector<std::string> command;
    std::vector<std::string> allow;
    std::vector<std::string> allowPrivate;
    bool ask = false;
    bool dryRun = false;
    std::string session;
    std::vector<RunningTerminal> terminals;
    std::optional<EndReason> endReason;
    std::optional<int> exitCode;
    Time created;
    Time started;
    Time ended;
    std::int64_t waiting = 0;
    bool waitingForInput = false;
    std::optional<int> runnerPid;
    std::string conversation;
    std::int64_t changes = 0;
    LineCounts lines;
    std::optional<ForkOrigin> forkedFrom;
    std::int64_t exports = 0;
    std::string destination;
    std::optional<PullRequestStatus> pullRequest;
    std::vector<Sibling> with;
    std::int64_t revision = 0;
    std::vector<std::string> notices;
    std::vector<HiddenFile> hidden;
    Reach reach;
    std::vector<HeldSecret> secrets;
    Limits limits;
    std::vector<LimitAlert> alerts;

    /// Whether it has processes, or is about to.
    bool isLive() const { return state != SandboxState::Stopped && state != SandboxState::Interrupted; }

    void fields(auto& visit)
    {
        visit("name", name, "Other methods take it as their parameter `sandbox`");
        visit("project", project, "The path of its project's folder");
        visit("state", state, "It is `interrupted` if a crash ended its run");
        visit("progress", progress, "Null unless the project is being copied");
        visit("agent", agent, nullIfEmpty, "The id of its agent's profile");
        visit("title", title, "What the user called it, or its first prompt's first line, or else `program`");
        visit("program", program, "What to call its command, such as \"Claude Code\" or \"bash\"");
        visit("activity", activity,
              "`asks`: its agent asks a question, or a request waits. `done`: its last turn or its command "
              "came to an end. `interrupted`: a stop, a limit or a crash cut that short");
        visit("since", since, nullIfEmpty, "When that activity began");
        visit("last_words", lastWords, "The start of its agent's last reply or question");
        visit("turns", turns, "How many turns it has had");
        visit("unread", unread, "Whether it finished, asked or was interrupted after `seen`");
        visit("seen", seen, nullIfEmpty, "When the user last looked at it");
        visit("tokens", tokens, "How many its agent has used, in all its runs");
        visit("tokens_reported", tokensReported,
              "Whether some of those are the agent's word, not the gate's count");
        visit("attempt_of", attemptOf, nullIfEmpty, "The id that the attempts at one task share");
        visit("blueprint", blueprint, nullIfEmpty, "The name of the blueprint that it was made from");
        visit("image_digest", imageDigest, nullIfEmpty, "The digest of that blueprint's image");
        visit("pool", pool, nullIfEmpty, "The pool in which it waits to be taken");
        visit("command", command, "The arguments of its main command. Empty if it is idle");
        visit("allow", allow, "The host rules that it was started with");
        visit("allow_private", allowPrivate, "The same for hosts with private addresses");
        visit("ask", ask, "Whether other hosts are asked about, rather than denied");
        visit("dry_run", dryRun, "Whether writes to hosts with HTTP rules are answered without being sent");
        visit("session", session, nullIfEmpty,
              "The id of the main command's session. It stays after the command ends, so that its last "
              "screen can be read");
        visit("terminals", terminals, "Each running command that has a terminal, oldest first");
        visit(
            "end_reason", endReason,
            "The `reason` of its last `stop` event. Null while it runs, and after the daemon has restarted");
        visit("exit_code", exitCode, "Of the main command. Null until that has ended");
        visit("created", created, "When it was made");
        visit("started", started, nullIfEmpty, "When its last run began");
        visit("ended", ended, nullIfEmpty, "When its last run ended");
        visit("waiting", waiting, "How many of its requests hold something up");
        visit("waiting_for_input", waitingForInput, "Its agent has a terminal, and has said that it waits");
        visit("runner_pid", runnerPid, "The confined process that serves it. Null unless it runs");
        visit("conversation", conversation, nullIfEmpty,
              "The id of the agent's conversation that `sandbox.start` resumes");
        visit("changes", changes,
              "How many files are left to review. It is refreshed within a few seconds of a change");
        visit("lines", lines, "The size of those changes");
        visit("forked_from", forkedFrom, "Null unless it is a fork");
        visit("exports", exports, "How many exports there have been");
        visit("destination", destination, nullIfEmpty,
              "The branch that its changes are meant for. Null means the checkout");
        visit("pull_request", pullRequest, "The last one that was opened for it, or null");
        visit("with", with, "The further repositories that it may change");
        visit("revision", revision, "Grows when the review may have changed");
        visit("notices", notices, "Sentences for the user, such as which files were hidden");
        visit("hidden", hidden, "The project's files that were left out, 100 at most");
        visit("reach", reach, "What it was given at its last start");
        visit("secrets", secrets, "The secrets that it has while it runs");
        visit("limits", limits, "What it may use");
        visit("alerts", alerts, "The latest alert of each limit in this run");
    }
    bool operator==(const Sandbox&) const = default;
};

/// What a new sandbox is made with, alone or in a pool.
struct SandboxOptions {
    std::string blueprint;
    std::string agent;
    std::string from;
    std::vector<std::string> with;
    bool containers = false;
    std::vector<std::string> allow;
    std::vector<std::string> allowPrivate;
    bool ask = true;
    std::int64_t holdMs = 120'000;
    LimitChanges limits;

    void fields(auto& visit)
    {
        visit("blueprint", blueprint, "A blueprint's name. Whatever of it is not cached is built first");
        visit("agent", agent, "The id of an agent's profile");
        visit("from", from, "A commit to start from, instead of the files as they are");
        visit("with", with, "The folders of further repositories, which are writable and reviewed too");
        visit("containers", containers, "Lets it run containers");
        visit("allow", allow, "More hosts that it may reach");
        visit("allow_private", allowPrivate, "The same for hosts with private addresses");
        visit("ask", ask, "Whether other hosts are asked about, rather than denied");
        visit("hold_ms", holdMs, Range{1, 86'400'000}, "How long a connection waits for the user's answer");
        visit("limits", limits, "Limits in place of the policy's");
    }
};

constexpr Range terminalSides{1, 65535};

/// What a command is told if it asks its terminal for the colours.
struct TerminalColors {
    std::optional<std::uint32_t> foreground;
    std::optional<std::uint32_t> background;

    void fields(auto& visit)
    {
        visit("foreground", foreground, Range{0, 0xFFFFFF},
              "As 0xRRGGBB. With `background`, it answers the command's questions about colours");
        visit("background", background, Range{0, 0xFFFFFF}, "As 0xRRGGBB. Give both colours or neither");
    }
};

struct TerminalOptions {
    static constexpr const char* typeName = "Terminal";
    int rows = 24;
    int cols = 80;
    TerminalColors colors;

    void fields(auto& visit)
    {
        visit("rows", rows, required, terminalSides, "Its height");
        visit("cols", cols, required, terminalSides, "Its width");
        colors.fields(visit);
    }
};

/// How a command is started. A session is one command and its streams.
struct SessionOptions {
    std::optional<TerminalOptions> terminal;
    std::vector<Pipe> pipes;
    bool mergeStderr = false;
    bool attach = false;
    std::optional<std::int64_t> timeoutMs;

    void fields(auto& visit)
    {
        visit("terminal", terminal, "Gives the command a terminal. Without it, its streams are pipes");
        visit("pipes", pipes, "With `terminal`, the streams that are pipes all the same");
        visit("merge_stderr", mergeStderr, "Standard error goes into the pipe of standard output");
        visit("attach", attach,
              "The caller owns the session: it gets all output from the first byte, the command waits while "
              "the caller does not read, and the command is hung up on if the caller goes away without "
              "`session.detach`");
        visit("timeout_ms", timeoutMs, Range{1, 365 * 86'400'000.0}, "Ends the command after this long");
    }
};

/// The reply once a command runs.
struct Started {
    static constexpr const char* typeName = "Started";
    Sandbox sandbox;
    std::string session;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, "The sandbox in which it runs");
        visit("session", session, nullIfEmpty, "The id of the command's session. Null for an idle sandbox");
    }
};

struct Denial {
    RequestKind kind = RequestKind::Host;
    std::string target;
    std::string reason;

    void fields(auto& visit)
    {
        visit("kind", kind, "What kind of thing it is, as for a request");
        visit("target", target, "What was refused");
        visit("reason", reason, "What decided, in words");
    }
};

struct ExitError {
    ExitCause type = ExitCause::System;
    std::string message;

    void fields(auto& visit)
    {
        visit("type", type,
              "`timeout`: it ran past its time limit, and the exit code is 124. `out-of-memory`, "
              "`too-many-processes`, `disk-full`: it hit that limit. `denied`: a command rule or the user "
              "refused it (126). `signal`: a signal ended it. `stopped`, `lost`: its sandbox was stopped, or "
              "ended unexpectedly. `not-found`, `system`: there is no such program (127), or it cannot be "
              "run (126)");
        visit("message", message, "A sentence for the user");
    }
};

/// How a command ended.
struct Outcome {
    int exitCode = 0;
    std::int64_t durationMs = 0;
    std::vector<Denial> denials;
    std::optional<ExitError> error;

    void fields(auto& visit)
    {
        visit("exit_code", exitCode, "Its exit code, or 128 plus the number of the signal that ended it");
        visit("duration_ms", durationMs, "How long it ran");
        visit("denials", denials, "What the policy or the user refused while it ran");
        visit("error", error, "Null if it ended by itself");
    }
};

/// The same, with what became of its sandbox.
struct Exit {
    static constexpr const char* typeName = "Exit";
    Outcome outcome;
    bool kept = true;
    bool recoverable = false;
    std::int64_t changes = 0;

    void fields(auto& visit)
    {
        outcome.fields(visit);
        visit("kept", kept, "For a main command, whether its sandbox stays");
        visit("recoverable", recoverable, "Whether the sandbox was put aside instead, and can be recovered");
        visit("changes", changes, "For a main command, how many files are left to review");
    }
};

} // namespace paddock::api
