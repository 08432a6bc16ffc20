#include "app/cli/automation.h"
#include "app/cli/blueprint_commands.h"
#include "app/cli/command_line.h"
#include "app/cli/daemon_link.h"
#include "app/cli/limit_options.h"
#include "app/cli/output.h"
#include "app/cli/relay.h"
#include "core/api/types/failed_start.h"
#include "core/base/text/words.h"

#include <cstdio>
#include <nlohmann/json.hpp>
#include <unistd.h>

namespace paddock::cli {
namespace {

struct RunArguments {
    std::string name;
    std::string agent;
    std::vector<std::string> task; ///< A list, so that an empty task is not taken for none.
    std::string blueprint;
    std::string from;
    std::vector<std::string> allow;
    std::vector<std::string> allowPrivate;
    std::vector<std::string> volumes;
    std::string hold;
    std::string timeout;
    LimitOptions limits;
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

Result<> addDuration(Json& params, const char* key, const std::string& option, const std::string& value)
{
    if (value.empty())
        return {};
    const auto duration = text::parseDuration(value);
    if (!duration)
        return fail(duration.error().during(option));
    params[key] = duration->count();
    return {};
}

Result<> addTask(Json& params, const std::vector<std::string>& given)
{
    if (given.empty())
        return {};
    if (given.size() > 1)
        return fail(Error::Code::Invalid, "give --task only once");
    params["task"] = given[0] == "-" ? TRY(sys::readAll(STDIN_FILENO, 1 << 20)) : given[0];
    // A task reads no input, and Ctrl-C stays a signal.
    if (!std::freopen("/dev/null", "r", stdin))
        return failErrno("opening", "/dev/null");
    return {};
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

void explainEnd(const Json& exit)
{
    // A plain signal says no more than the exit status does, and denials and these limits were told as they
    // were hit.
    const Json type = exit["error"].is_object() ? exit["error"]["type"] : Json("signal");
    if (type != "signal" && type != "denied" && type != "out-of-memory" && type != "too-many-processes")
        say(exit["error"].value("message", ""));
}

/// Calls a method that starts a sandbox, and shows the progress of a long copy meanwhile.
Result<Json> callWithProgress(client::Connection& daemon, std::string_view method, Json params)
{
    bool shown = false;
    daemon.onNotification([&](const std::string& notification, const Json& progress) {
        if (notification == "blueprint.progress")
            showSetUp(progress);
        if (notification == "sandbox.notice")
            say(progress["message"].get<std::string>());
        if (notification != "sandbox.progress" || ::isatty(STDERR_FILENO) == 0)
            return;
        shown = true;
        ignore(sys::writeAll(STDERR_FILENO,
                             "\rpaddock: copying the project: " + text::count(progress["files"], "file") +
                                 ", " + text::showSize(progress["bytes"]) + "\x1b[K"));
    });
    auto started = daemon.call(method, std::move(params));
    daemon.onNotification({});
    if (shown)
        ignore(sys::writeAll(STDERR_FILENO, "\r\x1b[K"));
    return started;
}

/// Starts a sandbox's main command, by either method, and sees it to its end.
Result<int> runMain(std::string_view method, Json params, const RunArguments& arguments)
{
    params["context"] = TRY(ownContext());
    TRY(addDuration(params, "timeout_ms", "--timeout", arguments.timeout));
    auto daemon = TRY(connectDaemon());
    Relay relay(daemon, Relay::Mode::Direct);
    params.update(arguments.detach ? Json{{"terminal", terminalSize()}} : relay.sessionOptions());
    const auto started = callWithProgress(daemon, method, std::move(params));
    if (!started)
        return reportFailedStart(started.error());

    const std::string name = (*started)["sandbox"]["name"];
    for (const auto& notice : (*started)["sandbox"]["notices"])
        say(notice.get<std::string>());
    if (std::ranges::any_of((*started)["sandbox"]["hidden"],
                            [](const Json& file) { return file.value("path", "").contains(".env"); }) &&
        !arguments.remove && method == "sandbox.create")
        say("to hand in chosen variables from a hidden .env file, see `paddock policy pass " + name + "`");
    for (const Json& limit : (*started)["sandbox"]["limits"]["approximate"])
        if (limit != "disk" && arguments.limits.given().contains(limit))
            say("the " + limit.get<std::string>() +
                " limit is approximate here: a watchdog holds it, since no cgroup can be written");
    if (arguments.detach || (*started)["session"].is_null()) {
        printLine(name);
        return exit_status::done;
    }
    const Json exit = TRY(relay.follow((*started)["session"]));
    explainEnd(exit);
    if (exit["kept"] == true && exit["changes"] > 0)
        say(name + " has " + text::count(exit["changes"], "changed file") +
            ", and your project is unchanged; see `paddock diff " + name + "` and `paddock export " + name +
            "`");
    else if (exit["kept"] == true && arguments.name.empty())
        say("the sandbox is kept as " + name + "; see `paddock diff " + name + '`');
    else if (exit.value("recoverable", false))
        say(name + " had nothing to export, and was removed; `paddock recover " + name +
            "` brings back what else it wrote");
    relay.passOnInterrupt(exit);
    return exit["exit_code"].get<int>();
}

Result<int> runNew(const RunArguments& arguments)
{
    const bool unnamed = arguments.name.empty() && !arguments.detach;
    Json params{{"name", arguments.name},
                {"agent", arguments.agent},
                {"blueprint", arguments.blueprint},
                {"from", arguments.from},
                {"command", arguments.command},
                {"idle", arguments.detach && arguments.command.empty() && arguments.agent.empty() &&
                             arguments.task.empty()},
                {"allow", arguments.allow},
                {"allow_private", arguments.allowPrivate},
                {"volumes", arguments.volumes},
                {"ask", !arguments.noAsk},
                {"dry_run", arguments.dryRun},
                {"limits", arguments.limits.given()},
                {"keep", arguments.remove ? "never"
                         : unnamed        ? "if-changed"
                                          : "always"}};
    TRY(addTask(params, arguments.task));
    TRY(addDuration(params, "hold_ms", "--hold", arguments.hold));
    return runMain("sandbox.create", std::move(params), arguments);
}

Result<int> runInExisting(const RunArguments& arguments)
{
    Json params{{"sandbox", arguments.name}, {"command", arguments.command}};
    TRY(addTask(params, arguments.task));
    params["context"] = TRY(ownContext());
    TRY(addDuration(params, "timeout_ms", "--timeout", arguments.timeout));
    auto daemon = TRY(connectDaemon());
    Relay relay(daemon, arguments.json ? Relay::Mode::Capture : Relay::Mode::Direct);
    params.update(relay.sessionOptions());
    const auto started = callWithProgress(daemon, "sandbox.exec", std::move(params));

    Json result{
        {"stdout", ""}, {"stderr", ""}, {"truncated", false}, {"duration_ms", 0}, {"denials", Json::array()}};
    if (started) {
        const Json exit = TRY(relay.follow((*started)["session"]));
        for (const char* key : {"exit_code", "duration_ms", "denials", "error"})
            result[key] = exit[key];
        result.update({{"stdout", relay.captured()[0]},
                       {"stderr", relay.captured()[1]},
                       {"truncated", relay.truncated()}});
    } else if (arguments.json) {
        const auto status = reportFailedStart(started.error());
        result["exit_code"] = status.value_or(exit_status::paddockFailed);
        result["error"] = {{"type", codeName(started.error().code())},
                           {"message", started.error().message()}};
    } else {
        return reportFailedStart(started.error());
    }
    if (arguments.json)
        printJson(result);
    else
        explainEnd(result);
    relay.passOnInterrupt(result);
    return result["exit_code"].get<int>();
}

Result<int> attachTo(const std::string& name)
{
    auto daemon = TRY(connectDaemon());
    const Json sandbox = TRY(daemon.call("sandbox.get", {{"sandbox", name}}));
    if (sandbox["state"] == "suspended")
        say(name + " is suspended; what you type waits for `paddock resume " + name + "`");
    else if (sandbox["state"] != "running")
        return fail(Error::Code::State, name + " is " + sandbox.value("state", "") + "; `paddock start " +
                                            name + "` starts it again");
    const auto attached =
        daemon.call("session.attach", {{"session", sandbox["session"].is_null() ? "" : sandbox["session"]}});
    if (!attached || !(*attached)["exit"].is_null())
        return fail(Error::Code::State,
                    name + " has no main command running; `paddock exec " + name + "` opens a shell in it");

    say("attached to " + name + "; Ctrl-\\ leaves it running");
    Relay relay(daemon, Relay::Mode::Attach);
    if ((*attached)["terminal"] == true)
        relay.repaint(*attached);
    const Json exit = TRY(relay.follow(sandbox["session"]));
    if (exit.is_null())
        say("detached; " + name + " is still running");
    else
        say("the command in " + name + " ended with status " + exit["exit_code"].dump());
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
        .option("--blueprint", "NAME", arguments->blueprint,
                "Start from a blueprint: its image, set-up and policy")
        .option("--from", "REF", arguments->from, "Start from this commit, without your uncommitted work")
        .option("--allow", "HOST[:PORT]", arguments->allow, "Allow a public host; without a port, 80 and 443")
        .option("--allow-private", "HOST[:PORT]", arguments->allowPrivate,
                "Allow a host that may be on this machine or its network")
        .option("--volume", "NAME:TARGET", arguments->volumes,
                "Share a folder with the other sandboxes that name it")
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
            return runMain("sandbox.start",
                           {{"sandbox", arguments->name}, {"new_conversation", arguments->newConversation}},
                           *arguments);
        });

    top.command("rerun", "Repeat a sandbox's run in a new one, from the same base, policy and command")
        .sandbox(arguments->source)
        .option("--name", "NAME", arguments->name, "Name the new sandbox")
        .flag("--current-policy", arguments->currentPolicy, "Follow the settings files as they are now")
        .flag("--detach", arguments->detach, "Print the new sandbox's name and return")
        .relaysStatus()
        .footer(statuses)
        .action([arguments] {
            return runMain("sandbox.rerun",
                           {{"sandbox", arguments->source},
                            {"name", arguments->name},
                            {"current_policy", arguments->currentPolicy}},
                           *arguments);
        });

    top.command("attach", "Show a running sandbox's terminal here; Ctrl-\\ leaves it running")
        .sandbox(arguments->name)
        .action([arguments] { return attachTo(arguments->name); });
}

} // namespace paddock::cli
