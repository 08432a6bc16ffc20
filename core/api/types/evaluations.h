#pragma once

#include "core/api/types/context.h"

/// An evaluation runs a scenario several times for each of some agents, and scores the outcomes.
namespace paddock::api {

constexpr int mostEvalRuns = 200; ///< In one evaluation, over all its agents.
constexpr int mostParallelEvalRuns = 32;

enum class EvalState { Queued, Running, Scoring, Passed, Failed, Error, Cancelled, Interrupted };
constexpr auto namesOf(EvalState)
{
    return std::array{"queued", "running", "scoring",   "passed",
                      "failed", "error",   "cancelled", "interrupted"};
}

struct EvalScore {
    std::string name;
    int exitCode = 0;
    std::string output;

    void fields(auto& visit)
    {
        visit("name", name, "The scoring command's name in the scenario");
        visit("exit_code", exitCode, "0 if it passed");
        visit("output", output, "The last 4 kB of its output");
    }
};

/// One agent's attempt at a scenario. The daemon also stores it in this form.
struct EvalRun {
    static constexpr const char* typeName = "Run";
    std::string evaluation;
    int number = 0;
    std::string project;
    std::string scenario;
    std::string agent;
    EvalState state = EvalState::Queued;
    std::string sandbox;
    Time started;
    std::int64_t durationMs = 0;
    std::optional<int> exitCode;
    std::size_t denials = 0;
    std::vector<EvalScore> scores;
    std::vector<std::string> altered;
    std::string error;

    bool isOver() const { return state >= EvalState::Passed; }
    bool isScored() const { return state == EvalState::Passed || state == EvalState::Failed; }

    void fields(auto& visit)
    {
        visit("eval", evaluation, "The id of its evaluation");
        visit("number", number, "From 1 in its evaluation");
        visit("project", project, "The path of the project's folder");
        visit("scenario", scenario, "The scenario's name");
        visit("agent", agent, "The id of the agent's profile");
        visit("state", state, "It is `queued`, `running` and `scoring`, and then ends as one of the others");
        visit("sandbox", sandbox, nullIfEmpty, "The name of the agent's sandbox, once that has started");
        visit("started", started, "Until it starts, when it was queued");
        visit("duration_ms", durationMs, "How long the agent worked");
        visit("exit_code", exitCode, "The agent's, once it has ended");
        visit("denials", denials, "How many things the agent was refused");
        visit("scores", scores, "The scoring commands that have run");
        visit("altered", altered,
              "Up to 20 protected paths that the agent changed. Scoring did not see those changes");
        visit("error", error, nullIfEmpty, "What went wrong");
    }
};

struct EvalStart {
    static constexpr Method method{"eval.start", "Start an evaluation of a scenario",
                                   "It answers at once, when the runs are queued."};
    Context context;
    std::string file;
    std::vector<std::string> agents;
    std::optional<int> runs;
    std::optional<int> parallel;

    void fields(auto& visit)
    {
        visit("context", context, required);
        visit("file", file, required, "The scenario's file: absolute, or relative to the caller's folder");
        visit("agents", agents, "The agents to try, in place of the scenario's");
        visit("runs", runs, Range{1, mostEvalRuns}, "How often for each agent, in place of the scenario's");
        visit("parallel", parallel, Range{1, mostParallelEvalRuns},
              "How many runs at a time, in place of the scenario's");
    }

    struct Reply {
        std::string evaluation;
        std::vector<EvalRun> runs;

        void fields(auto& visit)
        {
            visit("eval", evaluation, "The new evaluation's id");
            visit("runs", runs, "All its runs");
        }
    };
};

struct EvalList {
    static constexpr Method method{"eval.list", "List the newest runs of evaluations, oldest first"};
    std::string evaluation;
    std::string project;
    std::string scenario;
    int limit = 1000;

    void fields(auto& visit)
    {
        visit("eval", evaluation, "Only this evaluation's. If there is none, the error is `not-found`");
        visit("project", project, "Only those of the project with this path");
        visit("scenario", scenario, "Only those of the scenario with this name");
        visit("limit", limit, Range{1, 10000}, "The most runs to return");
    }
    using Reply = std::vector<EvalRun>;
};

struct EvalSubscribe {
    static constexpr Method method{"eval.subscribe", "Follow the runs of all evaluations",
                                   "Each change arrives as `eval.changed`."};

    void fields(auto& /*visit*/) {}
    using Reply = Empty;
};

struct EvalChanged {
    static constexpr Topic topic{"eval.changed",
                                 "A run of an evaluation has changed, after `eval.subscribe`"};
    EvalRun run;

    void fields(auto& visit) { visit("run", run, "As it is now"); }
};

struct EvalCancel {
    static constexpr Method method{"eval.cancel", "Stop an evaluation's runs, and start no more",
                                   "It answers with all its runs."};
    std::string evaluation;

    void fields(auto& visit) { visit("eval", evaluation, required, "The evaluation's id"); }
    using Reply = std::vector<EvalRun>;
};

struct EvalRemove {
    static constexpr Method method{"eval.remove", "Delete an evaluation's results, and remove its sandboxes",
                                   "One that is under way gives the error `state`."};
    std::string evaluation;

    void fields(auto& visit) { visit("eval", evaluation, required, "The evaluation's id"); }
    using Reply = Empty;
};

} // namespace paddock::api
