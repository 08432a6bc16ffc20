#pragma once

#include "core/api/types/context.h"
#include "core/api/types/sandbox.h"

namespace paddock::api {

struct SandboxCreate {
    static constexpr Method method{
        "sandbox.create", "Make a sandbox and start its main command",
        "It answers once the command runs. With no `command`, `agent` or `idle`, it runs a shell. A command "
        "that cannot be started fails the call, with the type `not-found` if there is no such program. A "
        "failure leaves nothing behind. With `attach`, a long copy is reported as `sandbox.progress`. The "
        "call can be cancelled."};
    Context context;
    std::string name;
    SandboxOptions options;
    std::optional<std::string> task;
    std::optional<std::string> prompt;
    std::vector<std::string> command;
    bool idle = false;
    Keep keep = Keep::Always;
    std::vector<std::string> volumes;
    bool freshHome = false;
    bool dryRun = false;
    SessionOptions session;

    void fields(auto& visit)
    {
        visit("context", context, required);
        visit("name", name, "Without it, one is chosen");
        options.fields(visit);
        visit("task", task,
              "The agent does this unattended, with its input closed, and `command` holds its arguments. At "
              "most 100,000 bytes");
        visit("prompt", prompt,
              "In place of `task`: the agent starts in its terminal with this first prompt, and stays");
        visit("command", command, "The program and its arguments, or with `agent` the agent's arguments");
        visit("idle", idle, "Run no command, and stay until stopped");
        visit("keep", keep, "Whether the sandbox stays when its command ends");
        visit("volumes", volumes, "Volumes to mount, each as `NAME:TARGET`");
        visit("fresh_home", freshHome, "Its home is empty at each start, and not the project's lasting one");
        visit("dry_run", dryRun, "Writes to hosts with HTTP rules are answered and recorded, and not sent");
        session.fields(visit);
    }
    using Reply = Started;
};

struct SandboxStart {
    static constexpr Method method{"sandbox.start", "Run the main command again in the same workspace"};
    std::string sandbox;
    Context context;
    bool newConversation = false;
    SessionOptions session;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("context", context, required);
        visit("new_conversation", newConversation,
              "Forget the agent's conversation, and run the first command again");
        session.fields(visit);
    }
    using Reply = Started;
};

/// All that a command wrote, and how it ended.
struct ExecResult {
    static constexpr const char* typeName = "ExecResult";
    Outcome outcome;
    std::string out;
    std::string err;
    bool truncated = false;

    void fields(auto& visit)
    {
        outcome.fields(visit);
        visit("stdout", out, "Its standard output");
        visit("stderr", err, "Its standard error");
        visit("truncated", truncated, "Whether a stream was cut at `output_limit`");
    }
};

struct SandboxExec {
    static constexpr Method method{
        "sandbox.exec", "Run another command in a sandbox",
        "A sandbox that has stopped is started. Without `capture`, it answers once the command runs, and a "
        "command that cannot be started fails the call, with the type `not-found` if there is no such "
        "program.\n\nWith `capture`, it answers when the command has ended, and `attach` also streams the "
        "output as `session.output`. Cancelling the call, or closing the connection, then kills the command "
        "and all that it started."};
    static constexpr std::int64_t usualOutputLimit = 1 << 20;
    std::string sandbox;
    Context context;
    std::vector<std::string> command;
    std::optional<std::string> task;
    bool capture = false;
    std::optional<std::string> input;
    std::optional<std::int64_t> outputLimit;
    SessionOptions session;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("context", context, required);
        visit("command", command, "The program and its arguments. Without it, a shell runs");
        visit("task", task,
              "The sandbox's agent does this unattended and in its conversation, with its input closed, and "
              "`command` holds its arguments. At most 100,000 bytes");
        visit("capture", capture, "Wait for the command's end, and answer with its output");
        visit("input", input, "With `capture`, text for the standard input, which is then closed");
        visit("output_limit", outputLimit, Range{0, 8 << 20},
              "With `capture`, the bytes kept of each stream: 1 MiB unless given");
        session.fields(visit);
    }
    using Reply = Started;
    using OtherReply = ExecResult; ///< With `capture`.
};

/// The same call for a client that wants the other reply.
struct CapturedExec {
    static constexpr Method method = SandboxExec::method;
    SandboxExec exec;

    static CapturedExec of(SandboxExec command)
    {
        command.capture = true;
        return {std::move(command)};
    }
    void fields(auto& visit) { exec.fields(visit); }
    using Reply = ExecResult;
};

struct SandboxRerun {
    static constexpr Method method{
        "sandbox.rerun", "Run a sandbox's command again in a new one, from the same starting point"};
    std::string sandbox;
    Context context;
    std::string name;
    bool currentPolicy = false;
    SessionOptions session;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The name of the sandbox to repeat");
        visit("context", context, required);
        visit("name", name, "For the new one. Without it, one is chosen");
        visit("current_policy", currentPolicy, "Use today's policy, and not the one that it began with");
        session.fields(visit);
    }
    using Reply = Started;
};

struct DemoCreate {
    static constexpr Method method{"demo.create",
                                   "Make the sample project and its server, and start the demo's script"};
    Context context;
    SessionOptions session;

    void fields(auto& visit)
    {
        visit("context", context, required);
        session.fields(visit);
    }
    using Reply = Started;
};

struct SandboxList {
    static constexpr Method method{"sandbox.list", "List the sandboxes, oldest first"};

    void fields(auto& /*visit*/) {}
    using Reply = std::vector<Sandbox>;
};

struct SandboxGet {
    static constexpr Method method{"sandbox.get", "Describe one sandbox"};
    std::string sandbox;

    void fields(auto& visit) { visit("sandbox", sandbox, required, "The sandbox's name"); }
    using Reply = Sandbox;
};

struct SandboxStop {
    static constexpr Method method{"sandbox.stop", "Stop a sandbox",
                                   "It answers once all its processes have ended."};
    std::string sandbox;

    void fields(auto& visit) { visit("sandbox", sandbox, required, "The sandbox's name"); }
    using Reply = Sandbox;
};

struct SandboxSuspend {
    static constexpr Method method{
        "sandbox.suspend", "Pause a sandbox",
        "It answers once the processes are frozen, and records the event `suspend`. A sandbox that is "
        "not running gives the error `state`."};
    std::string sandbox;

    void fields(auto& visit) { visit("sandbox", sandbox, required, "The sandbox's name"); }
    using Reply = Sandbox;
};

struct SandboxResume {
    static constexpr Method method{
        "sandbox.resume", "Let a paused sandbox go on",
        "It records the event `resume`. A sandbox that is not running gives the error `state`."};
    std::string sandbox;

    void fields(auto& visit) { visit("sandbox", sandbox, required, "The sandbox's name"); }
    using Reply = Sandbox;
};

struct SandboxProgress {
    static constexpr Topic topic{"sandbox.progress", "How a long copy of the project goes",
                                 "It is sent to the caller of `sandbox.create` with `attach`."};
    std::string sandbox;
    CopyProgress progress;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, "The sandbox's name");
        progress.fields(visit);
    }
};

struct SandboxNotice {
    static constexpr Topic topic{"sandbox.notice",
                                 "A sentence for the user, about a command that has yet to start",
                                 "A caller with `attach` gets it for what `session.notice` would say, such "
                                 "as that a command rule asks."};
    std::string message;

    void fields(auto& visit) { visit("message", message, "The sentence"); }
};

} // namespace paddock::api
