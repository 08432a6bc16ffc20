#include "app/cli/automation.h"
#include "app/cli/blueprint_commands.h"
#include "app/cli/command_line.h"
#include "app/cli/daemon_link.h"
#include "app/cli/limit_options.h"
#include "app/cli/output.h"
#include "app/cli/relay.h"
#include "core/api/types/blueprints.h"
#include "core/api/types/failed_start.h"
#include "core/api/types/sandbox_methods.h"
#include "core/api/types/tasks.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <cstdio>
#include <fcntl.h>
#include <unistd.h>

namespace paddock::cli {
namespace {

struct RunArguments {
    std::string name;
    std::string agent;
    std::vector<std::string> task; ///< A list, so that an empty task is not taken for none.
    std::vector<std::string> prompt;
    std::string blueprint;
    std::string from;
    std::vector<std::string> allow;
    std::vector<std::string> allowPrivate;
    std::vector<std::string> volumes;
    std::vector<std::string> with;
    std::string hold;
    std::string timeout;
    LimitOptions limits;
    bool containers = false;
    bool noAsk = false;
    bool dryRun = false;
    bool detach = false;
    bool newConversation = false;
    bool currentPolicy = false;
    std::string source; ///< The sandbox to repeat.
    bool remove = false;
    bool json = false;
    std::vector<std::string> command;
};

/// In milliseconds. Empty if the option was not given.
Result<std::optional<std::int64_t>> durationOption(const std::string& option, const std::string& value)
{
    if (value.empty())
        return std::nullopt;
    const auto duration = text::parseDuration(value);
    if (!duration)
        return fail(duration.error().during(option));
    return duration->count();
}

Result<std::optional<std::string>> readTask(const std::vector<std::string>& given)
{
    if (given.empty())
        return std::nullopt;
    if (given.size() > 1)
        return fail(Error::Code::Invalid, "give --task only once");
    auto task = given[0] == "-" ? TRY(sys::readAll(STDIN_FILENO, 1 << 20)) : given[0];
    // A task reads no input, and Ctrl-C stays a signal.
    if (!std::freopen("/dev/null", "r", stdin))
        return failErrno("opening", "/dev/null");
    return task;
}

Result<std::optional<std::string>> readPrompt(const std::vector<std::string>& given)
{
    if (given.empty())
        return std::nullopt;
    if (given.size() > 1)
        return fail(Error::Code::Invalid, "give only one prompt, in quotes");
    return given[0] == "-" ? TRY(sys::readAll(STDIN_FILENO, 1 << 20)) : given[0];
}

/// A command that cannot be started gets the status that a shell would give.
Result<int> reportFailedStart(const Error& error)
{
    const int status = api::statusOfFailedStart(error);
    if (status == api::paddockFailedStatus)
        return fail(error);
    say(error.message());
    return status;
}

void explainEnd(const api::Outcome& outcome)
{
    // A plain signal says no more than the exit status does, and denials and these limits were told as they
    // were hit.
    using enum api::ExitCause;
    constexpr std::array told{Signal, Denied, OutOfMemory, TooManyProcesses};
    if (outcome.error && std::ranges::count(told, outcome.error->type) == 0)
        say(outcome.error->message);
}

/// Shows the progress of a set-up or a long copy, until it is destroyed.
class StartProgress {
public:
    explicit StartProgress(client::Connection& daemon) : m_daemon(daemon)
    {
        daemon.onNotified([this](const api::Notification& arrived) { show(arrived); });
    }
    StartProgress(const StartProgress&) = delete;
    StartProgress& operator=(const StartProgress&) = delete;
    ~StartProgress()
    {
        m_daemon.onNotified({});
        if (m_hasLine)
            ignore(sys::writeAll(STDERR_FILENO, "\r\x1b[K"));
    }

private:
    void show(const api::Notification& arrived)
    {
        if (const auto step = arrived.as<api::BlueprintProgress>())
            showSetUp(*step);
        if (const auto notice = arrived.as<api::SandboxNotice>())
            say(notice->message);
        const auto copy = arrived.as<api::SandboxProgress>();
        if (!copy || ::isatty(STDERR_FILENO) == 0)
            return;
        m_hasLine = true;
        ignore(sys::writeAll(STDERR_FILENO,
                             "\rpaddock: copying the project: " + text::count(copy->progress.files, "file") +
                                 ", " + text::showSize(copy->progress.bytes) + "\x1b[K"));
    }

    client::Connection& m_daemon;
    bool m_hasLine = false;
};

Result<api::Started> callWithProgress(client::Connection& daemon, const auto& params)
{
    const StartProgress progress(daemon);
    return daemon.call(params);
}

/// Says what the user should know of a main command that has started, and sees it to its end.
Result<int> followMain(Relay& relay, const api::Started& started, const RunArguments& arguments, bool isNew)
{
    const std::string& name = started.sandbox.name;
    for (const auto& notice : started.sandbox.notices)
        say(notice);
    if (std::ranges::any_of(started.sandbox.hidden,
                            [](const api::HiddenFile& file) {
                                return file.path.contains(".env") && !file.path.starts_with("../");
                            }) &&
        !arguments.remove && isNew)
        say("to hand in chosen variables from a hidden .env file, see `paddock policy pass " + name + "`");
    const auto given = arguments.limits.changes().byName();
    for (const api::LimitKind limit : started.sandbox.limits.approximate)
        if (limit != api::LimitKind::Disk && given.contains(nameOf(limit)))
            say("the " + std::string(nameOf(limit)) +
                " limit is approximate here: a watchdog holds it, since no cgroup can be written");
    if (arguments.detach || started.session.empty()) {
        printLine(name);
        return exit_status::done;
    }
    const api::Exit exit = TRY(relay.followToEnd(started.session));
    explainEnd(exit.outcome);
    if (exit.kept && exit.changes > 0)
        say(name + " has " + text::count(exit.changes, "changed file") +
            ", and your project is unchanged; see `paddock diff " + name + "` and `paddock export " + name +
            "`");
    else if (exit.kept && arguments.name.empty())
        say("the sandbox is kept as " + name + "; see `paddock diff " + name + '`');
    else if (exit.recoverable)
        say(name + " had nothing to export, and was removed; `paddock recover " + name +
            "` brings back what else it wrote");
    relay.passOnInterrupt(exit.outcome);
    return exit.outcome.exitCode;
}

/// Starts a sandbox's main command, by any of the methods that do.
template <typename M>
Result<int> runMain(M params, const RunArguments& arguments)
{
    params.context = TRY(ownContext());
    const auto timeout = TRY(durationOption("--timeout", arguments.timeout));
    auto daemon = TRY(connectDaemon());
    Relay relay(daemon, Relay::Mode::Direct);
    params.session =
        arguments.detach ? api::SessionOptions{.terminal = terminalSize()} : relay.sessionOptions();
    params.session.timeoutMs = timeout;
    const auto started = callWithProgress(daemon, params);
    if (!started)
        return reportFailedStart(started.error());
    return followMain(relay, *started, arguments, std::is_same_v<M, api::SandboxCreate>);
}

Result<int> runNew(const RunArguments& arguments)
{
    const bool unnamed = arguments.name.empty() && !arguments.detach;
    api::SandboxCreate params{.name = arguments.name,
                              .options = {.blueprint = arguments.blueprint,
                                          .agent = arguments.agent,
                                          .from = arguments.from,
                                          .containers = arguments.containers,
                                          .allow = arguments.allow,
                                          .allowPrivate = arguments.allowPrivate,
                                          .ask = !arguments.noAsk,
                                          .limits = arguments.limits.changes()},
                              .command = arguments.command,
                              .idle = arguments.detach && arguments.command.empty() &&
                                      arguments.agent.empty() && arguments.task.empty() &&
                                      arguments.prompt.empty(),
                              .keep = arguments.remove ? api::Keep::Never
                                      : unnamed        ? api::Keep::IfChanged
                                                       : api::Keep::Always,
                              .volumes = arguments.volumes,
                              .dryRun = arguments.dryRun};
    params.options.with = arguments.with;
    params.task = TRY(readTask(arguments.task));
    params.prompt = TRY(readPrompt(arguments.prompt));
    // The input is used up, so the keys come from the terminal.
    if (arguments.prompt == std::vector<std::string>{"-"} && !arguments.detach)
        if (const auto keyboard = sys::ownFd(::open("/dev/tty", O_RDWR | O_CLOEXEC), "opening the terminal"))
            ::dup2(keyboard->get(), STDIN_FILENO);
    params.options.holdMs = TRY(durationOption("--hold", arguments.hold)).value_or(params.options.holdMs);
    return runMain(std::move(params), arguments);
}

/// What --json prints for a command that never ran. Its error has the type of the call's.
struct FailedExec {
    struct Cause {
        std::string type;
        std::string message;

        void fields(auto& visit)
        {
            visit("type", type);
            visit("message", message);
        }
    };
    api::ExecResult result;
    Cause error;

    void fields(auto& visit)
    {
        result.fields(visit);
        visit("error", error);
    }
};

Result<int> runInExisting(const RunArguments& arguments)
{
    api::SandboxExec params{.sandbox = arguments.name, .command = arguments.command};
    params.task = TRY(readTask(arguments.task));
    params.context = TRY(ownContext());
    const auto timeout = TRY(durationOption("--timeout", arguments.timeout));
    auto daemon = TRY(connectDaemon());
    Relay relay(daemon, arguments.json ? Relay::Mode::Capture : Relay::Mode::Direct);
    params.session = relay.sessionOptions();
    params.session.timeoutMs = timeout;
    const auto started = callWithProgress(daemon, params);
    if (!started && !arguments.json)
        return reportFailedStart(started.error());
    if (!started) {
        const Error& error = started.error();
        const int status = reportFailedStart(error).value_or(exit_status::paddockFailed);
        printJson(FailedExec{{.outcome = {.exitCode = status}},
                             {std::string(codeName(error.code())), error.message()}});
        return status;
    }

    const api::Outcome outcome = TRY(relay.followToEnd(started->session)).outcome;
    if (arguments.json)
        printJson(api::ExecResult{outcome, relay.captured()[0], relay.captured()[1], relay.truncated()});
    else
        explainEnd(outcome);
    relay.passOnInterrupt(outcome);
    return outcome.exitCode;
}

Result<int> sendPrompt(const RunArguments& arguments)
{
    const auto prompt = TRY(readPrompt(arguments.prompt));
    if (!prompt)
        return fail(Error::Code::Invalid,
                    "give the prompt after the sandbox's name, or - to read it from the input");
    const auto sandbox = TRY(callDaemon(api::SandboxSend{.sandbox = arguments.name,
                                                         .text = *prompt,
                                                         .context = TRY(ownContext()),
                                                         .terminal = terminalSize()}));
    for (const auto& notice : sandbox.notices)
        if (notice.starts_with(api::SandboxSend::queuedNotice))
            say(notice);
    return exit_status::done;
}

Result<int> attachTo(const std::string& name)
{
    auto daemon = TRY(connectDaemon());
    const auto sandbox = TRY(daemon.call(api::SandboxGet{name}));
    if (sandbox.state == api::SandboxState::Suspended)
        say(name + " is suspended; what you type waits for `paddock resume " + name + "`");
    else if (sandbox.state != api::SandboxState::Running)
        return fail(Error::Code::State,
                    name + " is " + nameOf(sandbox.state) + "; `paddock start " + name + "` starts it again");
    const auto attached = daemon.call(api::SessionAttach{sandbox.session});
    if (!attached || attached->exit)
        return fail(Error::Code::State,
                    name + " has no main command running; `paddock exec " + name + "` opens a shell in it");

    say("attached to " + name + "; Ctrl-\\ leaves it running");
    Relay relay(daemon, Relay::Mode::Attach);
    if (attached->terminal)
        relay.repaint(attached->screen);
    const auto exit = TRY(relay.follow(sandbox.session));
    if (!exit)
        say("detached; " + name + " is still running");
    else
        say("the command in " + name + " ended with status " + std::to_string(exit->outcome.exitCode));
    return exit_status::done;
}

} // namespace

Result<int> execInSandbox(const std::string& sandbox, const std::vector<std::string>& command,
                          const std::string& timeout, bool json)
{
    return runInExisting({.name = sandbox, .timeout = timeout, .json = json, .command = command});
}

void addRunCommands(Command top)
{
    const auto arguments = std::make_shared<RunArguments>();
    const std::string timeoutHelp =
        "End the command after this long, such as 30s or 2h; the exit status is then 124";
    const std::string statuses =
        "The exit status is the command's own, 124 on timeout, and 125 if Paddock itself fails.";

    Command run = top.command("run", "Run a command, an agent or a shell in a new sandbox on this project");
    run.option("--name", "NAME", arguments->name, "Name the sandbox, and keep it even if nothing changed")
        .option("--agent", "ID", arguments->agent,
                "Run an agent of `paddock agents`; the words after -- are its arguments")
        .option("--task", "TEXT", arguments->task,
                "Have the agent do this unattended, and end; - reads it from the input")
        .option("--prompt", "TEXT", arguments->prompt,
                "Start the agent with this prompt, and stay; - reads it from the input")
        .option("--blueprint", "NAME", arguments->blueprint,
                "Start from a blueprint: its image, set-up and policy")
        .option("--from", "REF", arguments->from, "Start from this commit, without your uncommitted work")
        .option("--with", "FOLDER", arguments->with, "Bring in a further repository, writable and reviewed")
        .option("--allow", "HOST[:PORT]", arguments->allow, "Allow a public host; without a port, 80 and 443")
        .option("--allow-private", "HOST[:PORT]", arguments->allowPrivate,
                "Allow a host that may be on this machine or its network")
        .option("--volume", "NAME:TARGET", arguments->volumes,
                "Share a folder with the other sandboxes that name it")
        .flag("--containers", arguments->containers, "Let it run containers with docker")
        .flag("--no-ask", arguments->noAsk, "Deny other hosts at once instead of asking")
        .flag("--dry-run", arguments->dryRun, "On hosts with HTTP rules, record writes and do not send them")
        .option("--hold", "TIME", arguments->hold, "How long a connection waits for your answer (default 2m)")
        .flag("--detach", arguments->detach,
              "Print the sandbox's name and return; with no command it idles, for exec")
        .flag("--rm", arguments->remove, "Remove the sandbox and its changes when the command ends");
    arguments->limits.addTo(run);
    run.option("command", "WORD", arguments->command, "The command; put -- before it if it has options")
        .rest(arguments->command)
        .relaysStatus()
        .footer(statuses + "\n\nExample: paddock run --allow docs.rs -- cargo test")
        .action([arguments] { return runNew(*arguments); });

    top.command("exec", "Run another command in a sandbox, starting it again if it has stopped")
        .sandbox(arguments->name)
        .flag("--json", arguments->json, "Print the output and how the command ended as one JSON object")
        .option("--task", "TEXT", arguments->task,
                "Have the sandbox's agent do this unattended, in its conversation")
        .option("--timeout", "TIME", arguments->timeout, timeoutHelp)
        .option("command", "WORD", arguments->command,
                "The command, or a shell; put -- before it if it has options")
        .rest(arguments->command)
        .relaysStatus()
        .footer(statuses)
        .action([arguments] { return runInExisting(*arguments); });

    top.command("start", "Run a stopped sandbox's main command again, in the same workspace")
        .sandbox(arguments->name)
        .flag("--detach", arguments->detach, "Return at once")
        .flag("--new-conversation", arguments->newConversation, "Do not resume the agent's conversation")
        .option("--timeout", "TIME", arguments->timeout, timeoutHelp)
        .relaysStatus()
        .footer(statuses)
        .action([arguments] {
            return runMain(
                api::SandboxStart{.sandbox = arguments->name, .newConversation = arguments->newConversation},
                *arguments);
        });

    top.command("send", "Give a sandbox's agent its next prompt, starting it again if it has stopped")
        .sandbox(arguments->name)
        .option("text", "TEXT", arguments->prompt, "The prompt; - reads it from the input")
        .rest(arguments->prompt)
        .footer(
            "While the agent works, the prompt waits for the end of its turn. While it asks a question, or "
            "its input holds text, nothing is typed.")
        .action([arguments] { return sendPrompt(*arguments); });

    top.command("rerun", "Repeat a sandbox's run in a new one, from the same base, policy and command")
        .sandbox(arguments->source)
        .option("--name", "NAME", arguments->name, "Name the new sandbox")
        .flag("--current-policy", arguments->currentPolicy, "Follow the settings files as they are now")
        .flag("--detach", arguments->detach, "Print the new sandbox's name and return")
        .relaysStatus()
        .footer(statuses)
        .action([arguments] {
            return runMain(api::SandboxRerun{.sandbox = arguments->source,
                                             .name = arguments->name,
                                             .currentPolicy = arguments->currentPolicy},
                           *arguments);
        });

    top.command("attach", "Show a running sandbox's terminal here; Ctrl-\\ leaves it running")
        .sandbox(arguments->name)
        .action([arguments] { return attachTo(arguments->name); });
}

} // namespace paddock::cli
