#include "core/features/automation/results.h"
#include "core/api/types/codec.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace paddock::evaluation {

database::Change saveResult(const api::EvalRun& result)
{
    return [result, details = api::encodeText(result)](database::Database& database) {
        return database.run("INSERT OR REPLACE INTO eval_runs VALUES (?, ?, ?, ?, ?, ?, ?)",
                            {result.evaluation, result.number, result.project, result.scenario,
                             result.started.ms, api::nameOf(result.state), details});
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

Result<std::vector<api::EvalRun>> readResults(database::Database& database, const api::EvalList& filter)
{
    std::vector<api::EvalRun> results;
    TRY(database.run("SELECT state, details FROM eval_runs WHERE ?1 IN ('', eval) AND ?2 IN ('', project) "
                     "AND ?3 IN ('', scenario) ORDER BY started DESC, number DESC LIMIT ?4",
                     {filter.evaluation, filter.project, filter.scenario, filter.limit},
                     [&](const database::Row& row) {
                         const auto stored = text::decodeJson(row.text(1));
                         if (!stored || !stored->is_object())
                             return;
                         if (auto result = api::decode<api::EvalRun>(*stored)) {
                             // interruptResults() changes only the column.
                             result->state = api::named<api::EvalState>(row.text(0)).value_or(result->state);
                             results.push_back(std::move(*result));
                         }
                     }));
    std::ranges::reverse(results);
    return results;
}

} // namespace paddock::evaluation
