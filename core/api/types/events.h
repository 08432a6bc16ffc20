#pragma once

#include "core/api/types/event.h"
#include "core/api/types/requests.h"
#include "core/api/types/sandbox.h"
#include "core/api/types/snapshot_reason.h"

/// The fields of each kind of event. Records outlive releases: a field may be added, but never changed.
namespace paddock::api {

/// A text that some events of a kind lack, and that the others have as null where it is empty.
void visitIfAny(auto& visit, const char* name, std::optional<std::string>& text, const char* help)
{
    if (text)
        visit(name, *text, nullIfEmpty, help);
    else
        visit(name, text, nullIfEmpty, omitIfEmpty, help);
}

// A run.

struct StartEvent {
    static constexpr auto kind = EventKind::Start;
    static constexpr const char* summary =
        "A run began. The numbers of processes and connections begin again";
    std::vector<std::string> command;

    void fields(auto& visit) { visit("command", command, "The main command, or empty if there is none"); }
};

struct StopEvent {
    static constexpr auto kind = EventKind::Stop;
    static constexpr const char* summary = "Everything in the sandbox has ended";
    EndReason reason = EndReason::Exited;
    std::optional<int> exitCode;

    void fields(auto& visit)
    {
        visit("reason", reason);
        visit("exit_code", exitCode, "Of the main command, if there was one and its end was seen");
    }
};

struct SuspendEvent {
    static constexpr auto kind = EventKind::Suspend;
    static constexpr const char* summary = "The sandbox's processes were frozen";

    void fields(auto& /*visit*/) {}
};

struct ResumeEvent {
    static constexpr auto kind = EventKind::Resume;
    static constexpr const char* summary = "The sandbox's frozen processes went on";

    void fields(auto& /*visit*/) {}
};

struct PolicyEvent {
    static constexpr auto kind = EventKind::Policy;
    static constexpr const char* summary = "The run took changed settings";
    std::vector<std::string> added;
    std::vector<std::string> removed;

    void fields(auto& visit)
    {
        visit("added", added, "The settings that hold now and did not before, each as `KEY = VALUE`");
        visit("removed", removed, "Those that no longer hold, in the same form");
    }
};

struct LimitEvent {
    static constexpr auto kind = EventKind::Limit;
    static constexpr const char* summary = "The sandbox came near a limit, or hit it";
    LimitKind limit = LimitKind::Cpus;
    AlertLevel level = AlertLevel::Warning;
    double used = 0;
    double allowed = 0;
    bool approximate = false;
    std::string message;

    void fields(auto& visit)
    {
        const auto visitAmount = [&](const char* name, double& amount, const char* help) {
            if (limit == LimitKind::Cpus)
                return visit(name, amount, help);
            auto whole = static_cast<std::int64_t>(amount);
            visit(name, whole, help);
            if (whole != static_cast<std::int64_t>(amount))
                amount = static_cast<double>(whole);
        };
        visit("limit", limit);
        visit("level", level);
        visitAmount("used", used, "In the limit's unit. It is a whole number, except for `cpus`");
        visitAmount("allowed", allowed, "The limit, in the same unit");
        visit("approximate", approximate, "A watchdog enforces this limit, and not the kernel");
        visit("message", message, "A sentence for the user");
    }
};

struct LimitsEvent {
    static constexpr auto kind = EventKind::Limits;
    static constexpr const char* summary = "The sandbox's limits were changed to these";
    Limits limits;

    void fields(auto& visit) { limits.fields(visit); }
};

// Processes.

struct ExecEvent {
    static constexpr auto kind = EventKind::Exec;
    static constexpr const char* summary =
        "A process ran a program. It is recorded as the call is made, and attempts at a missing file are "
        "left "
        "out. A second one for a live `pid` means that the process became another program";
    int pid = 0;
    int ppid = 0;
    std::string path;
    std::vector<std::string> argv;
    std::string cwd;
    bool truncated = false;

    void fields(auto& visit)
    {
        visit("pid", pid, "As the sandbox sees it");
        visit("ppid", ppid, "Of the nearest recorded ancestor, or 0");
        visit("path", path, "The program's file");
        visit("argv", argv);
        visit("cwd", cwd);
        visit("truncated", truncated, omitIfEmpty, "The arguments were cut off at 32 kB");
    }
};

struct ExitEvent {
    static constexpr auto kind = EventKind::Exit;
    static constexpr const char* summary = "A process that had run a program ended";
    int pid = 0;
    std::string program;
    std::int64_t durationMs = 0;
    std::optional<int> exitCode;
    std::optional<int> signal;

    void fields(auto& visit)
    {
        visit("pid", pid);
        visit("program", program, "The name that it last ran under");
        visit("duration_ms", durationMs);
        visit("exit_code", exitCode, omitIfEmpty, "If it exited, where the kernel tells");
        visit("signal", signal, omitIfEmpty, "If a signal ended it, where the kernel tells");
    }
};

struct SignalEvent {
    static constexpr auto kind = EventKind::Signal;
    static constexpr const char* summary = "The user sent a signal to a process, with `process.end`";
    int pid = 0;
    std::int64_t exec = 0;
    int signal = 0;

    void fields(auto& visit)
    {
        visit("pid", pid);
        visit("exec", exec, "The `seq` of the process's `exec` event");
        visit("signal", signal, "The signal's number");
    }
};

/// What became of a command or a connection. One that is held waits for the user.
enum class RuleVerdict { Allow, Deny, Hold };
constexpr auto namesOf(RuleVerdict)
{
    return std::array{"allow", "deny", "hold"};
}

struct CommandEvent {
    static constexpr auto kind = EventKind::Command;
    static constexpr const char* summary =
        "The policy's `[commands]` held or denied a command, or a held one was decided. If it then runs, an "
        "`exec` follows";
    int pid = 0;
    int ppid = 0;
    std::string path;
    std::vector<std::string> argv;
    std::string cwd;
    RuleVerdict verdict = RuleVerdict::Deny;
    std::string rule;

    void fields(auto& visit)
    {
        visit("pid", pid, "This and the next four are as for `exec`");
        visit("ppid", ppid);
        visit("path", path);
        visit("argv", argv);
        visit("cwd", cwd);
        visit("verdict", verdict);
        visit("rule", rule, "What decided, in words");
    }
};

enum class AgentActivity { Tool, Waiting, Working };
constexpr auto namesOf(AgentActivity)
{
    return std::array{"tool", "waiting", "working"};
}

struct AgentEvent {
    static constexpr auto kind = EventKind::Agent;
    static constexpr const char* summary = "The agent said what it is doing";
    AgentActivity activity = AgentActivity::Working;
    std::optional<std::string> tool;
    std::optional<std::string> detail;
    bool selfReported = true;

    void fields(auto& visit)
    {
        visit("activity", activity);
        visit("tool", tool, "The tool's name, cut at 100 bytes. Null for the other activities");
        visit("detail", detail, "What the tool was given, cut at 1,000 bytes. Null for the other activities");
        visit("self_reported", selfReported, "Always true: Paddock has only the agent's word for this event");
    }
};

// The network.

struct ConnectEvent {
    static constexpr auto kind = EventKind::Connect;
    static constexpr const char* summary =
        "A connection was allowed, denied or held. A held one gets another event when it is decided";
    std::uint64_t connection = 0;
    std::string host;
    std::uint16_t port = 0;
    RuleVerdict verdict = RuleVerdict::Deny;
    std::string rule;
    std::optional<int> pid;
    std::string process;
    bool isPrivate = false;
    std::optional<std::string> address;

    void fields(auto& visit)
    {
        visit("connection", connection, "Its number in this run");
        visit("host", host);
        visit("port", port);
        visit("verdict", verdict);
        visit("rule", rule, "What decided, in words");
        visit("pid", pid, "Null if the process had already gone");
        visit("process", process, "The program's name, or empty if the process had already gone");
        visit("private", isPrivate, omitIfEmpty, "The verdict is about a private address");
        visit("address", address, omitIfEmpty, "That private address");
    }
};

struct DisconnectEvent {
    static constexpr auto kind = EventKind::Disconnect;
    static constexpr const char* summary = "A connection that was allowed ended, or one gave up while held";
    std::uint64_t connection = 0;
    std::string host;
    std::uint16_t port = 0;
    std::uint64_t sent = 0;
    std::uint64_t received = 0;
    std::string error;

    void fields(auto& visit)
    {
        visit("connection", connection, "As in its `connect` event");
        visit("host", host);
        visit("port", port);
        visit("sent", sent, "Bytes from the sandbox");
        visit("received", received, "Bytes to the sandbox");
        visit("error", error, nullIfEmpty, "What went wrong");
    }
};

enum class HttpVerdict { Allow, Deny, Mock };
constexpr auto namesOf(HttpVerdict)
{
    return std::array{"allow", "deny", "mock"};
}

struct HttpEvent {
    static constexpr auto kind = EventKind::Http;
    static constexpr const char* summary =
        "A request to a host with a secret or an HTTP rule. It is recorded when its reply has ended";
    std::uint64_t connection = 0;
    std::string host;
    std::uint16_t port = 0;
    std::optional<int> pid;
    std::string process;
    bool tls = false;
    std::string method;
    std::string path;
    int status = 0;
    HttpVerdict verdict = HttpVerdict::Deny;
    std::string rule;
    std::uint64_t sent = 0;
    std::uint64_t received = 0;
    std::int64_t durationMs = 0;
    std::vector<std::string> secrets;
    bool mocked = false;
    bool dryRun = false;
    std::string body;
    std::string error;

    void fields(auto& visit)
    {
        visit("connection", connection, "This and the next four are as in its `connect` event");
        visit("host", host);
        visit("port", port);
        visit("pid", pid);
        visit("process", process);
        visit("tls", tls, "False for plain HTTP");
        visit("method", method, "Empty if the request was refused before it could be read");
        visit("path", path, "Without the query, and cut at 2 kB. Empty if `method` is");
        visit("status", status, nullIfEmpty, "Of the reply, or null if there was none");
        visit("verdict", verdict);
        visit("rule", rule, "What decided, in words");
        visit("sent", sent, "The bytes of the request's body, or of a WebSocket's frames");
        visit("received", received, "The same for the reply");
        visit("duration_ms", durationMs, "From the request's headers to the end of the reply");
        visit("secrets", secrets, "The names of the secrets that were put in");
        visit("mocked", mocked, "The reply was made up");
        visit("dry_run", dryRun, "It was a dry run that made up the reply");
        visit("body", body, omitIfEmpty,
              "The start of the request's body, if it had one and a rule or a dry run answered it");
        visit("error", error, nullIfEmpty, "What went wrong");
    }
};

struct ListenEvent {
    static constexpr auto kind = EventKind::Listen;
    static constexpr const char* summary = "A server was noticed in the sandbox";
    std::uint16_t port = 0;
    std::optional<int> pid;
    std::string process;

    void fields(auto& visit)
    {
        visit("port", port);
        visit("pid", pid, "Null if the process was not found");
        visit("process", process, "The program's name");
    }
};

struct ForwardEvent {
    static constexpr auto kind = EventKind::Forward;
    static constexpr const char* summary = "A forward to a port of the sandbox was opened or closed";
    std::uint16_t port = 0;
    std::uint16_t hostPort = 0;
    bool open = false;
    bool login = false;

    void fields(auto& visit)
    {
        visit("port", port, "In the sandbox");
        visit("host_port", hostPort, "On the user's machine");
        visit("open", open, "False if it was closed");
        visit("login", login, "It is for a sign-in in the browser");
    }
};

// Requests, and what they granted.

struct RequestEvent {
    static constexpr auto kind = EventKind::Request;
    static constexpr const char* summary = "A request began to wait for the user";
    std::string request;
    RequestKind requestKind = RequestKind::Host;
    std::string target;
    std::string process;
    std::string reason;

    void fields(auto& visit)
    {
        visit("request", request, "Its id");
        visit("request_kind", requestKind);
        visit("target", target);
        visit("process", process, "The name of the program that asked");
        visit("reason", reason, nullIfEmpty, "The agent's own words");
    }
};

enum class DecidedBy { User, Timeout };
constexpr auto namesOf(DecidedBy)
{
    return std::array{"user", "timeout"};
}

struct DecisionEvent {
    static constexpr auto kind = EventKind::Decision;
    static constexpr const char* summary = "A request was answered, or was denied for want of an answer";
    std::string request;
    RequestKind requestKind = RequestKind::Host;
    std::string target;
    Verdict verdict = Verdict::Deny;
    Scope scope = Scope::Once;
    DecidedBy by = DecidedBy::Timeout;
    std::optional<std::string> choice;
    std::optional<std::string> note;

    void fields(auto& visit)
    {
        visit("request", request, "The request's id");
        visit("request_kind", requestKind);
        visit("target", target);
        visit("verdict", verdict);
        visit("scope", scope);
        visit("by", by);
        visitIfAny(visit, "choice", choice, "The user's choice. A timeout has no such field");
        visitIfAny(visit, "note", note, "The user's note for the agent. A timeout has no such field");
    }
};

struct RevokeEvent {
    static constexpr auto kind = EventKind::Revoke;
    static constexpr const char* summary = "The user took back a grant that held in this sandbox";
    RequestKind requestKind = RequestKind::Host;
    std::string target;

    void fields(auto& visit)
    {
        visit("request_kind", requestKind);
        visit("target", target);
    }
};

enum class SecretAction { Given, Withdrawn };
constexpr auto namesOf(SecretAction)
{
    return std::array{"given", "withdrawn"};
}

struct SecretEvent {
    static constexpr auto kind = EventKind::Secret;
    static constexpr const char* summary =
        "The sandbox was given the use of a secret, or lost it. No event holds a secret's value";
    std::string env;
    SecretAction action = SecretAction::Given;
    std::string from;
    std::vector<std::string> hosts;
    bool plain = false;
    Time ends;

    void fields(auto& visit)
    {
        visit("env", env, "The secret's variable");
        visit("action", action);
        visit("from", from, "Where its value comes from");
        visit("hosts", hosts, "The hosts that it is for");
        visit("plain", plain, "The sandbox has the real value, and not a placeholder");
        visit("ends", ends, nullIfEmpty, "When it will be withdrawn, if at a set time");
    }
};

struct PathEvent {
    static constexpr auto kind = EventKind::Path;
    static constexpr const char* summary = "The sandbox asked for a path that cannot be granted";
    std::string path;
    Verdict verdict = Verdict::Deny;
    std::string rule;

    void fields(auto& visit)
    {
        visit("path", path);
        visit("verdict", verdict, "Always `deny`");
        visit("rule", rule, "Why not, in words");
    }
};

struct MountEvent {
    static constexpr auto kind = EventKind::Mount;
    static constexpr const char* summary = "A granted path was mounted in the sandbox";
    std::string grant;
    std::string path;
    std::string target;
    std::string mode; ///< The grant's choice.

    void fields(auto& visit)
    {
        visit("grant", grant, "The grant's id");
        visit("path", path, "On the user's machine");
        visit("target", target, "In the sandbox");
        visit("mode", mode, "`read-only` or `copy`");
    }
};

struct UnmountEvent {
    static constexpr auto kind = EventKind::Unmount;
    static constexpr const char* summary = "A granted path was taken out of the sandbox";
    std::string grant;
    std::string path;

    void fields(auto& visit)
    {
        visit("grant", grant, "The grant's id");
        visit("path", path, "On the user's machine");
    }
};

struct HostCommandEvent {
    static constexpr auto kind = EventKind::HostCommand;
    static constexpr const char* summary = "An approved host command was started on the user's machine";
    std::string request;
    std::vector<std::string> argv;
    std::string folder;

    void fields(auto& visit)
    {
        visit("request", request, "The request's id");
        visit("argv", argv);
        visit("folder", folder, "Where it runs");
    }
};

struct HostExitEvent {
    static constexpr auto kind = EventKind::HostExit;
    static constexpr const char* summary = "A host command ended. There is none if the sandbox stops first";
    std::string request;
    int exitCode = 0;
    bool timedOut = false;
    std::int64_t durationMs = 0;

    void fields(auto& visit)
    {
        visit("request", request, "The request's id");
        visit("exit_code", exitCode);
        visit("timed_out", timedOut);
        visit("duration_ms", durationMs);
    }
};

// Terminals.

struct TerminalEvent {
    static constexpr auto kind = EventKind::Terminal;
    static constexpr const char* summary = "A command with a terminal has started";
    std::string session;
    int rows = 0;
    int cols = 0;
    bool main = false;
    int version = 0;

    void fields(auto& visit)
    {
        visit("session", session);
        visit("rows", rows);
        visit("cols", cols);
        visit("main", main, "It is the sandbox's main command");
        visit("version", version, "Of the frames of its `output` events");
    }
};

struct OutputEvent {
    static constexpr auto kind = EventKind::Output;
    static constexpr const char* summary =
        "A part of what a terminal showed was stored, as frames. A frame is `TYPE MS LENGTH`, a line end, "
        "the "
        "data and a line end. The type is `o` for output, or `r` for a new size as `COLSxROWS`. `MS` counts "
        "from the command's start";
    std::string session;
    std::string sha256;
    std::int64_t bytes = 0;
    std::string excerpt;

    void fields(auto& visit)
    {
        visit("session", session);
        visit("sha256", sha256, "Of the frames");
        visit("bytes", bytes, "Of the frames");
        visit("excerpt", excerpt, omitIfEmpty, "Only from `audit.search`: the output around the `text`");
    }
};

struct OutputLimitEvent {
    static constexpr auto kind = EventKind::OutputLimit;
    static constexpr const char* summary = "No more terminal output is recorded for this sandbox";
    std::string session;
    std::int64_t limit = 0;

    void fields(auto& visit)
    {
        visit("session", session);
        visit("limit", limit, "The bytes that a sandbox's recordings may take");
    }
};

// Files that went in or out.

struct GivenEvent {
    static constexpr auto kind = EventKind::Given;
    static constexpr const char* summary = "The user handed in a file";
    std::string path;

    void fields(auto& visit) { visit("path", path, "In the sandbox"); }
};

struct UploadEvent {
    static constexpr auto kind = EventKind::Upload;
    static constexpr const char* summary = "`file.upload` wrote a piece of a file";
    std::string path;
    std::uint64_t bytes = 0;

    void fields(auto& visit)
    {
        visit("path", path, "In the sandbox");
        visit("bytes", bytes);
    }
};

struct DownloadEvent {
    static constexpr auto kind = EventKind::Download;
    static constexpr const char* summary = "`file.download` read a piece of a file";
    std::string path;
    std::int64_t offset = 0;
    std::uint64_t bytes = 0;

    void fields(auto& visit)
    {
        visit("path", path, "In the sandbox");
        visit("offset", offset);
        visit("bytes", bytes);
    }
};

struct KeepEvent {
    static constexpr auto kind = EventKind::Keep;
    static constexpr const char* summary = "Files of the sandbox's home were kept for later sandboxes";
    std::vector<std::string> paths;

    void fields(auto& visit) { visit("paths", paths); }
};

// Review.

struct ExportEvent {
    static constexpr auto kind = EventKind::Export;
    static constexpr const char* summary = "Changes were exported to the project, a branch or a folder";
    std::vector<std::string> paths;
    std::string branch;
    std::string commit;
    std::string folder;

    void fields(auto& visit)
    {
        visit("paths", paths);
        visit("branch", branch, omitIfEmpty, "If they went to a branch");
        visit("commit", commit, omitIfEmpty, "That branch's new commit");
        visit("folder", folder, omitIfEmpty, "If they went to a folder other than the project");
    }
};

struct PatchEvent {
    static constexpr auto kind = EventKind::Patch;
    static constexpr const char* summary = "A selection of changes was handed out as a patch";
    std::vector<std::string> paths;

    void fields(auto& visit) { visit("paths", paths); }
};

struct PushEvent {
    static constexpr auto kind = EventKind::Push;
    static constexpr const char* summary = "An exported branch was pushed";
    std::vector<std::string> paths;
    std::string branch;

    void fields(auto& visit)
    {
        visit("paths", paths, "Always empty");
        visit("branch", branch);
    }
};

struct UndoEvent {
    static constexpr auto kind = EventKind::Undo;
    static constexpr const char* summary = "An export was undone";
    std::vector<std::string> paths;

    void fields(auto& visit) { visit("paths", paths); }
};

struct DiscardEvent {
    static constexpr auto kind = EventKind::Discard;
    static constexpr const char* summary = "Changes to files, or a piece of git work, were discarded";
    std::vector<std::string> paths;
    std::optional<std::string> snapshot;
    std::string work;

    void fields(auto& visit)
    {
        visit("paths", paths, "Empty for git work");
        visitIfAny(visit, "snapshot", snapshot,
                   "The tag of the snapshot that was taken first. Git work has no such field");
        visit("work", work, omitIfEmpty, "The id of the piece of git work");
    }
};

struct UndiscardEvent {
    static constexpr auto kind = EventKind::Undiscard;
    static constexpr const char* summary = "Something that was discarded was brought back";
    std::vector<std::string> paths;
    std::string work;

    void fields(auto& visit)
    {
        visit("paths", paths, "Empty for git work");
        visit("work", work, omitIfEmpty, "The id of the piece of git work");
    }
};

struct UpdateEvent {
    static constexpr auto kind = EventKind::Update;
    static constexpr const char* summary =
        "The project's newer files were brought into the sandbox, or hidden ones were revealed";
    std::vector<std::string> paths;
    std::optional<std::string> commit;

    void fields(auto& visit)
    {
        visit("paths", paths);
        visitIfAny(visit, "commit", commit, "As `review.update` answered. Revealing has no such field");
    }
};

struct EditEvent {
    static constexpr auto kind = EventKind::Edit;
    static constexpr const char* summary = "The user's edits in an editor were carried into the sandbox";
    std::vector<std::string> paths;
    std::string folder;

    void fields(auto& visit)
    {
        visit("paths", paths);
        visit("folder", folder, omitIfEmpty, "The editor's copy, if `review.open` carried them");
    }
};

// Snapshots.

struct SnapshotEvent {
    static constexpr auto kind = EventKind::Snapshot;
    static constexpr const char* summary = "A snapshot was taken";
    std::string tag;
    SnapshotReason reason = SnapshotReason::User;

    void fields(auto& visit)
    {
        visit("tag", tag);
        visit("reason", reason);
    }
};

struct SnapshotRemovedEvent {
    static constexpr auto kind = EventKind::SnapshotRemoved;
    static constexpr const char* summary = "The user removed a snapshot";
    std::string tag;

    void fields(auto& visit) { visit("tag", tag); }
};

struct RestoreEvent {
    static constexpr auto kind = EventKind::Restore;
    static constexpr const char* summary = "The sandbox went back to a snapshot";
    std::string tag;
    std::string backup;

    void fields(auto& visit)
    {
        visit("tag", tag, "The snapshot's tag, or `start`");
        visit("backup", backup, nullIfEmpty, "The tag of the snapshot that was taken first");
    }
};

struct ForkEvent {
    static constexpr auto kind = EventKind::Fork;
    static constexpr const char* summary = "A sandbox was forked. The event is in the records of both";
    std::string from;
    std::string to;
    std::string at;

    void fields(auto& visit)
    {
        visit("from", from, "The name of the original");
        visit("to", to, "The name of the fork");
        visit("at", at, "The point of the original that the fork starts from");
    }
};

} // namespace paddock::api
