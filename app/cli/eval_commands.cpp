#include "app/cli/automation.h"
#include "app/cli/daemon_link.h"
#include "app/cli/output.h"
#include "core/api/types/evaluations.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <poll.h>

namespace paddock::cli {
namespace {

struct EvalArguments {
    std::string file;
    std::vector<std::string> agents;
    std::string runs;
    std::string parallel;
    std::string id;
    bool json = false;
    bool detach = false;
};

std::string showSeconds(std::int64_t ms)
{
    return std::to_string(ms / 1000) + '.' + std::to_string(ms % 1000 / 100) + " s";
}

void sayOutcome(const api::EvalRun& run)
{
    std::vector<std::string> remarks;
    for (const api::EvalScore& score : run.scores)
        if (score.exitCode != 0)
            remarks.push_back('"' + score.name + "\" gave status " + std::to_string(score.exitCode));
    if (!run.altered.empty())
        remarks.push_back("its changes to " + text::join(run.altered, ", ") + " did not count");
    if (!run.error.empty())
        remarks.push_back(run.error);
    say((run.sandbox.empty() ? "run " + std::to_string(run.number) : run.sandbox) + " (" + run.agent +
        "): " + api::nameOf(run.state) + (remarks.empty() ? "" : "; ") + text::join(remarks, "; "));
}

/// One row for each evaluation and agent.
void printSummary(const std::vector<api::EvalRun>& runs)
{
    struct Tally {
        const api::EvalRun* first = nullptr;
        int scored = 0;
        int passed = 0;
        int open = 0;
        int unscored = 0;
        std::int64_t ms = 0;
        std::size_t denials = 0;
    };
    std::vector<Tally> tallies;
    for (const api::EvalRun& run : runs) {
        const auto found = std::ranges::find_if(tallies, [&](const Tally& tally) {
            return tally.first->evaluation == run.evaluation && tally.first->agent == run.agent;
        });
        Tally& tally = found != tallies.end() ? *found : tallies.emplace_back(Tally{.first = &run});
        tally.denials += run.denials;
        if (!run.isScored()) {
            ++(run.isOver() ? tally.unscored : tally.open);
            continue;
        }
        ++tally.scored;
        tally.passed += run.state == api::EvalState::Passed ? 1 : 0;
        tally.ms += run.durationMs;
    }
    std::vector<std::vector<std::string>> rows{
        {"EVAL", "SCENARIO", "AGENT", "PASSED", "MEAN TIME", "DENIALS", "UNSCORED", "TO COME"}};
    for (const Tally& tally : tallies)
        rows.push_back({tally.first->evaluation, tally.first->scenario, tally.first->agent,
                        std::to_string(tally.passed) + " of " + std::to_string(tally.scored),
                        tally.scored == 0 ? "-" : showSeconds(tally.ms / tally.scored),
                        std::to_string(tally.denials), std::to_string(tally.unscored),
                        std::to_string(tally.open)});
    printTable(rows);
}

/// Says how each run ends, until all have. A request to end cancels them.
Result<> followEvaluation(client::Connection& daemon, const std::string& id)
{
    const auto endRequest = TRY(catchRequestsToEnd());
    std::map<int, bool> ended;
    const auto note = [&](const api::EvalRun& run) {
        bool& known = ended[run.number];
        if (run.isOver() && !std::exchange(known, true))
            sayOutcome(run);
    };
    daemon.onNotified([&](const api::Notification& arrived) {
        if (const auto changed = arrived.as<api::EvalChanged>(); changed && changed->run.evaluation == id)
            note(changed->run);
    });
    TRY(daemon.call(api::EvalSubscribe{}));
    std::ranges::for_each(TRY(daemon.call(api::EvalList{.evaluation = id})), note);
    while (!std::ranges::all_of(ended, [](const auto& run) { return run.second; })) {
        std::array<pollfd, 2> watched{{{daemon.fd(), POLLIN, 0}, {endRequest.get(), POLLIN, 0}}};
        if (!daemon.hasMessage())
            sys::retry([&] { return ::poll(watched.data(), watched.size(), -1); });
        if (watched[1].revents != 0)
            std::ranges::for_each(TRY(daemon.call(api::EvalCancel{.evaluation = id})), note);
        else
            TRY(daemon.dispatch());
    }
    daemon.onNotified({});
    return {};
}

Result<int> evaluateScenario(const EvalArguments& arguments)
{
    api::EvalStart start{.file = arguments.file, .agents = arguments.agents};
    start.context = TRY(ownContext());
    if (!arguments.runs.empty())
        start.runs = TRY(wholeNumber("--runs", arguments.runs));
    if (!arguments.parallel.empty())
        start.parallel = TRY(wholeNumber("--parallel", arguments.parallel));
    auto daemon = TRY(connectDaemon());
    const auto started = TRY(daemon.call(start));
    const std::string& id = started.evaluation;
    if (arguments.detach) {
        printLine(id);
        return exit_status::done;
    }
    say("evaluation " + id + " has " + text::count(started.runs.size(), "run"));
    TRY(followEvaluation(daemon, id));
    const auto runs = TRY(daemon.call(api::EvalList{.evaluation = id}));
    if (arguments.json)
        printJson(runs);
    else
        printSummary(runs);
    const bool allPassed = std::ranges::all_of(
        runs, [](const api::EvalRun& run) { return run.state == api::EvalState::Passed; });
    return allPassed ? exit_status::done : exit_status::failed;
}

Result<int> listEvaluations(const EvalArguments& arguments)
{
    const auto runs = TRY(callDaemon(api::EvalList{.evaluation = arguments.id}));
    if (arguments.json)
        printJson(runs);
    else if (runs.empty())
        say("there are no results; run a scenario with `paddock eval FILE`");
    else
        printSummary(runs);
    return exit_status::done;
}

} // namespace

void addEvalCommands(Command top)
{
    const auto arguments = std::make_shared<EvalArguments>();
    top.command("eval", "Run a scenario several times for each agent, unattended, and score the outcomes")
        .option("file", "FILE", arguments->file, "The scenario")
        .option("--agent", "ID", arguments->agents, "An agent to try, in place of the scenario's")
        .option("--runs", "N", arguments->runs, "How often for each agent")
        .option("--parallel", "N", arguments->parallel, "How many runs at a time")
        .flag("--detach", arguments->detach, "Print the evaluation's id and return")
        .flag("--json", arguments->json, "Print each run's result as JSON")
        .footer("The exit status is 0 if every run passed, and else 1.")
        .action([arguments] { return evaluateScenario(*arguments); });

    Command evals = top.command("evals", "Look at the results of scenarios");
    evals.command("ls", "List the results")
        .option("--eval", "ID", arguments->id, "Only this evaluation's")
        .flag("--json", arguments->json, "Print each run's result as JSON")
        .action([arguments] { return listEvaluations(*arguments); });
    const auto addCall = [&]<typename M>(const std::string& name, const M& /*method*/,
                                         const std::string& summary) {
        evals.command(name, summary)
            .option("eval", "ID", arguments->id, "The evaluation")
            .action([=]() -> Result<int> {
                TRY(callDaemon(M{.evaluation = arguments->id}));
                return exit_status::done;
            });
    };
    addCall("cancel", api::EvalCancel{}, "Stop an evaluation's runs, and start no more");
    addCall("rm", api::EvalRemove{}, "Delete an evaluation's results, and its sandboxes with their changes");
}

} // namespace paddock::cli
