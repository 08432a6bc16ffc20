#include "app/cli/automation.h"
#include "app/cli/blueprint_commands.h"
#include "app/cli/daemon_link.h"
#include "app/cli/dependencies.h"
#include "app/cli/limit_options.h"
#include "app/cli/output.h"
#include "core/api/types/attempts.h"
#include "core/api/types/sandbox_methods.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <array>
#include <poll.h>
#include <set>
#include <unistd.h>

namespace paddock::cli {
namespace {

using AttemptList = std::vector<api::Attempt>;

struct AttemptArguments {
    std::string task;
    std::vector<std::string> agents;
    std::string each;
    std::vector<std::string> test; ///< A list, so that an empty command is not taken for none.
    api::SandboxOptions options;
    LimitOptions limits;
    std::string sandbox;
    bool ask = false;
    bool noAsk = false;
    bool dryRun = false;
    bool detach = false;
    bool json = false;
    bool testAgain = false;
};

std::string attemptTime(std::int64_t ms)
{
    const auto seconds = (ms + 500) / 1000;
    return ms == 0         ? "-"
           : seconds < 120 ? std::to_string(seconds) + " s"
                           : std::to_string((seconds + 30) / 60) + " min";
}

std::string attemptSize(const api::Attempt& attempt)
{
    if (attempt.files == 0)
        return "none";
    const auto packages = packagesInShort(attempt.packages);
    return text::count(attempt.files, "file") + " +" + std::to_string(attempt.lines.added) + " -" +
           std::to_string(attempt.lines.removed) + (packages.empty() ? "" : ", " + packages);
}

std::vector<std::string> remarksOn(const api::Attempt& attempt)
{
    std::vector<std::string> remarks;
    if (attempt.exitCode.value_or(0) != 0)
        remarks.push_back("its agent ended with status " + std::to_string(*attempt.exitCode));
    if (!attempt.testsEdited.empty())
        remarks.push_back("it edited " + text::join(attempt.testsEdited, ", "));
    if (!attempt.denials.empty())
        remarks.push_back("it was denied " + text::join(attempt.denials, ", "));
    if (!attempt.error.empty())
        remarks.push_back(attempt.error);
    return remarks;
}

/// One table for each task.
void printAttempts(const AttemptList& attempts)
{
    constexpr std::size_t longestWords = 60;
    std::set<std::string> tasks;
    for (const auto& first : attempts) {
        if (!tasks.insert(first.attemptOf).second)
            continue;
        if (tasks.size() > 1)
            printLine("");
        printLine(first.task + (first.test.empty() ? "" : " (tested with: " + first.test + ')'));
        std::vector<std::vector<std::string>> rows{{"SANDBOX", "AGENT", "RESULT", "TESTS EDITED", "CHANGES",
                                                    "DENIALS", "TOKENS", "TIME", "IT SAYS"}};
        for (const auto& attempt : attempts) {
            if (attempt.attemptOf != first.attemptOf)
                continue;
            std::string words = attempt.lastWords.substr(0, attempt.lastWords.find('\n'));
            if (const auto blank = words.rfind(' ', longestWords);
                words.size() > longestWords && blank != std::string::npos)
                words = words.substr(0, blank) + "…";
            rows.push_back({attempt.sandbox, attempt.agent, api::nameOf(attempt.state),
                            std::to_string(attempt.testsEdited.size()), attemptSize(attempt),
                            std::to_string(attempt.denials.size()),
                            attempt.tokens == 0 ? "-" : std::to_string(attempt.tokens),
                            attemptTime(attempt.durationMs), words});
        }
        printTable(rows);
    }
}

void printAttempt(const api::Attempt& attempt)
{
    printAttempts({attempt});
    for (const auto& remark : remarksOn(attempt))
        printLine(remark);
    std::ranges::for_each(packagesInFull(attempt.dependencies, attempt.packages), printLine);
    if (!attempt.testOutput.empty())
        printLine("");
    for (std::string_view rest = attempt.testOutput; !rest.empty();) {
        const auto line = rest.substr(0, rest.find('\n'));
        printLine(line);
        rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    }
}

/// Lists a task's attempts after each change, until `isOver` says so or `endRequest` is readable. Says
/// whether it was the former.
Result<bool> followAttempts(client::Connection& daemon, const std::string& attemptOf, int endRequest,
                            const std::function<bool(const AttemptList&)>& isOver)
{
    bool over = false;
    bool changed = true;
    const auto followed = acrossDaemons(daemon, [&]() -> Result<> {
        changed = true;
        daemon.onNotified([&](const api::Notification& arrived) {
            const auto change = arrived.as<api::AttemptChanged>();
            changed = changed || (change && change->attemptOf == attemptOf);
        });
        TRY(daemon.call(api::AttemptSubscribe{}));
        for (;;) {
            while (!over && std::exchange(changed, false))
                over = isOver(TRY(daemon.call(api::AttemptList{attemptOf})));
            std::array<pollfd, 2> watched{{{daemon.fd(), POLLIN, 0}, {endRequest, POLLIN, 0}}};
            if (!over && !daemon.hasMessage())
                sys::retry([&] { return ::poll(watched.data(), watched.size(), -1); });
            if (over || watched[1].revents != 0)
                return {};
            TRY(daemon.dispatch());
        }
    });
    daemon.onNotified({});
    TRY(Result<>(followed));
    return over;
}

Result<api::AttemptStart> attemptStartOf(const AttemptArguments& arguments)
{
    if (arguments.test.size() > 1)
        return fail(Error::Code::Invalid, "give --test only once; join commands with &&");
    api::AttemptStart start{.task = arguments.task,
                            .agents = arguments.agents,
                            .options = arguments.options,
                            .dryRun = arguments.dryRun};
    start.context = TRY(ownContext());
    if (arguments.task == "-")
        start.task = TRY(sys::readAll(STDIN_FILENO, 1 << 20));
    if (!arguments.each.empty())
        start.each = TRY(wholeNumber("--each", arguments.each));
    if (!arguments.test.empty())
        start.test = arguments.test.front();
    start.options.ask = arguments.ask && !arguments.noAsk;
    start.options.limits = arguments.limits.changes();
    return start;
}

Result<int> tryTask(const AttemptArguments& arguments)
{
    const auto start = TRY(attemptStartOf(arguments));
    auto daemon = TRY(connectDaemon());
    daemon.onNotified([](const api::Notification& arrived) {
        if (const auto step = arrived.as<api::BlueprintProgress>())
            showSetUp(*step);
    });
    AttemptList attempts = TRY(daemon.call(start));
    if (attempts.empty())
        return fail(Error::Code::State, "the attempts were removed as they started");
    const auto endRequest = TRY(catchRequestsToEnd());
    const api::Attempt first = attempts.front();
    say(text::count(attempts.size(), "attempt") +
        (!first.test.empty() ? ", each to be tested with `" + first.test + '`'
         : start.test        ? ", not to be tested"
                             : "; nothing tells how this project is tested, which --test COMMAND does"));
    if (arguments.detach) {
        if (arguments.json)
            printJson(attempts);
        for (const auto& attempt : arguments.json ? AttemptList() : attempts)
            printLine(attempt.sandbox);
        return exit_status::done;
    }

    std::set<std::string> told;
    const auto isOver = [&](const AttemptList& now) {
        attempts = now;
        for (const auto& attempt : attempts) {
            if (!attempt.isOver() || !told.insert(attempt.sandbox).second)
                continue;
            auto remarks = remarksOn(attempt);
            remarks.insert(remarks.begin(), api::nameOf(attempt.state));
            say(attempt.sandbox + " (" + attempt.agent + "): " + text::join(remarks, "; "));
        }
        return std::ranges::all_of(attempts, &api::Attempt::isOver);
    };
    if (!TRY(followAttempts(daemon, first.attemptOf, endRequest.get(), isOver))) {
        for (const auto& attempt : attempts)
            TRY(daemon.call(api::SandboxStop{attempt.sandbox}));
        say("the agents are stopped; `paddock attempts` shows what they had done");
        return exit_status::failed;
    }
    arguments.json ? printJson(attempts) : printAttempts(attempts);
    say("see one with `paddock attempts NAME` and `paddock diff NAME`, and choose with `paddock keep NAME`");
    const bool succeeded = std::ranges::any_of(attempts, [](const api::Attempt& attempt) {
        return attempt.passed.value_or(attempt.test.empty() && attempt.exitCode == 0);
    });
    return succeeded ? exit_status::done : exit_status::failed;
}

Result<int> showAttempts(const AttemptArguments& arguments, const std::vector<std::string>& names)
{
    auto daemon = TRY(connectDaemon());
    if (arguments.testAgain && names.empty())
        return fail(Error::Code::Invalid, "name the attempts to test again");
    const auto isUnwanted = [&](const api::Attempt& attempt) {
        return !names.empty() && std::ranges::count(names, attempt.sandbox) == 0;
    };
    for (const auto& name : names) {
        const auto attemptOf = TRY(daemon.call(api::SandboxGet{name})).attemptOf;
        if (attemptOf.empty())
            return fail(Error::Code::Invalid,
                        '"' + name + "\" is no attempt; `paddock attempts` lists those");
        if (!arguments.testAgain)
            continue;
        TRY(daemon.call(api::AttemptTest{name, TRY(ownContext())}));
        TRY(followAttempts(daemon, attemptOf, -1, [&](const AttemptList& now) {
            const auto found = std::ranges::find(now, name, &api::Attempt::sandbox);
            return found == now.end() || found->isOver();
        }));
    }
    auto attempts = TRY(daemon.call(api::AttemptList{}));
    std::erase_if(attempts, isUnwanted);
    if (arguments.json)
        printJson(attempts);
    else if (attempts.empty())
        say("there are no attempts; start some with `paddock try --agent ID --agent ID TASK`");
    else if (names.empty())
        printAttempts(attempts);
    else
        std::ranges::for_each(attempts, printAttempt);
    return exit_status::done;
}

Result<int> keepAttempt(const std::string& name)
{
    const auto removed = TRY(callDaemon(api::AttemptKeep{name})).removed;
    say(removed.empty() ? name + " is the only attempt at its task"
                        : "kept " + name + ", and removed " + text::join(removed, ", ") +
                              "; `paddock recover NAME` brings one back");
    return exit_status::done;
}

} // namespace

void addAttemptCommands(Command top)
{
    const auto arguments = std::make_shared<AttemptArguments>();
    auto& options = arguments->options;
    Command attempt = top.command("try", "Give one task to several agents, and test each result");
    attempt.option("--agent", "ID", arguments->agents, "An agent to try; repeat it for more")
        .option("--each", "N", arguments->each, "How many attempts each agent makes (default 1)")
        .option("--test", "COMMAND", arguments->test,
                "Tests each result in a fresh sandbox; by default the project's usual command")
        .option("--blueprint", "NAME", options.blueprint,
                "Start from a blueprint: its image, set-up and policy")
        .option("--from", "REF", options.from, "Start from this commit, without your uncommitted work")
        .option("--with", "FOLDER", options.with, "Bring in a further repository, writable and reviewed")
        .option("--allow", "HOST[:PORT]", options.allow, "Allow a public host; without a port, 80 and 443")
        .option("--allow-private", "HOST[:PORT]", options.allowPrivate,
                "Allow a host that may be on this machine or its network")
        .flag("--ask", arguments->ask, "Hold other hosts for your answer, in the window or `paddock watch`")
        .flag("--no-ask", arguments->noAsk, "Deny other hosts at once, which is the default here")
        .flag("--containers", options.containers, "Let the attempts and their tests run containers")
        .flag("--dry-run", arguments->dryRun, "On hosts with HTTP rules, record writes and do not send them")
        .flag("--detach", arguments->detach, "Print the sandboxes' names and return")
        .flag("--json", arguments->json, "Print the attempts as JSON");
    arguments->limits.addTo(attempt);
    attempt
        .option("task", "TASK", arguments->task, "What the agents are told; - reads it from standard input")
        .footer(
            "It returns when all have ended and been tested. The exit status is 0 if at least one passed, "
            "or without a test command, if one agent ended with 0.\n\nExample: paddock try --agent claude "
            "--agent codex --test 'npm test' 'Speed up the CSV import'")
        .action([arguments] { return tryTask(*arguments); });

    const auto names = std::make_shared<std::vector<std::string>>();
    top.command("attempts", "Compare the attempts at each task")
        .option("sandbox", "NAME", *names, "Only this one, with its tests' output")
        .flag("--test-again", arguments->testAgain, "First run its tests once more")
        .flag("--json", arguments->json, "Print them as JSON")
        .action([arguments, names] { return showAttempts(*arguments, *names); });

    top.command("keep", "Keep one attempt, and remove the others at its task")
        .sandbox(arguments->sandbox)
        .footer("Those that still run are stopped. `paddock recover NAME` brings one back.")
        .action([arguments] { return keepAttempt(arguments->sandbox); });
}

} // namespace paddock::cli
