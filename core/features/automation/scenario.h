#pragma once

#include "core/api/types/evaluations.h"
#include "core/base/sys/result.h"

#include <chrono>
#include <vector>

/// Scenarios: a task for agents, and the commands that judge the outcome. See docs/reference/scenarios.md.
namespace paddock::evaluation {

constexpr int scenarioVersion = 1;
constexpr int mostRuns = api::mostEvalRuns; ///< In one evaluation, over all its agents.
constexpr int mostParallel = api::mostParallelEvalRuns;

struct ScoreCommand {
    std::string name;
    std::string command; ///< For `sh -c`.
    std::chrono::milliseconds timeout = std::chrono::minutes(10);
};

struct Scenario {
    std::string name;
    std::string task;
    std::string blueprint;
    std::string from;
    std::vector<std::string> agents; ///< Empty for the project's.
    int runs = 1;                    ///< For each agent.
    int parallel = 2;
    std::chrono::milliseconds timeout = std::chrono::minutes(30);
    std::vector<std::string> protect; ///< Normal paths in the project.
    std::string files;                ///< A folder that only scoring sees, or empty.
    std::vector<ScoreCommand> scores;
};

/// The error is about the first fault, as "FILE:LINE: sentence". `files` stays as it was written.
Result<Scenario> parseScenario(std::string_view bytes, const std::string& file);
/// Also makes `files` a real path, and checks that no sandbox of `project` has written there.
Result<Scenario> loadScenario(const std::string& file, const std::string& project);

} // namespace paddock::evaluation
