#include "core/features/automation/results.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace paddock::evaluation {
namespace {

constexpr std::array resultStateNames{"queued", "running", "scoring",   "passed",
                                      "failed", "error",   "cancelled", "interrupted"};

const char* stateNameOf(RunResult::State state)
{
    return resultStateNames.at(static_cast<std::size_t>(state));
}

} // namespace

Json RunResult::json() const
{
    Json scored = Json::array();
    for (const Score& score : scores)
        scored.push_back({{"name", score.name}, {"exit_code", score.exitCode}, {"output", score.output}});
    return {{"eval", evaluation},
            {"number", number},
            {"project", project},
            {"scenario", scenario},
            {"agent", agent},
            {"state", stateNameOf(state)},
            {"sandbox", text::textOrNull(sandbox)},
            {"started", text::timeOrNull(started)},
            {"duration_ms", durationMs},
            {"exit_code", exitCode ? Json(*exitCode) : Json()},
            {"denials", denials},
            {"scores", scored},
            {"altered", altered},
            {"error", text::textOrNull(error)}};
}

database::Change saveResult(const RunResult& result)
{
    return [result, details = text::encodeJson(result.json())](database::Database& database) {
        return database.run("INSERT OR REPLACE INTO eval_runs VALUES (?, ?, ?, ?, ?, ?, ?)",
                            {result.evaluation, result.number, result.project, result.scenario,
                             result.started, stateNameOf(result.state), details});
    };
}

database::Change eraseResults(const std::string& evaluation)
{
    return [evaluation](database::Database& database) {
        return database.run("DELETE FROM eval_runs WHERE eval = ?", {evaluation});
    };
}

database::Change interruptResults()
{
    return [](database::Database& database) {
        return database.run(
            "UPDATE eval_runs SET state = 'interrupted' WHERE state IN ('queued', 'running', 'scoring')");
    };
}

Result<Json> readResults(database::Database& database, const ResultFilter& filter)
{
    Json results = Json::array();
    TRY(database.run("SELECT state, details FROM eval_runs WHERE ?1 IN ('', eval) AND ?2 IN ('', project) "
                     "AND ?3 IN ('', scenario) ORDER BY started DESC, number DESC LIMIT ?4",
                     {filter.evaluation, filter.project, filter.scenario, filter.limit},
                     [&](const database::Row& row) {
                         if (auto result = text::decodeJson(row.text(1)); result && result->is_object()) {
                             (*result)["state"] = row.text(0);
                             results.push_back(std::move(*result));
                         }
                     }));
    std::reverse(results.begin(), results.end());
    return results;
}

} // namespace paddock::evaluation
