#pragma once

#include "core/base/text/json.h"
#include "core/record/database/writer.h"

#include <optional>

namespace paddock::evaluation {

struct Score {
    std::string name;
    int exitCode = 0;
    std::string output; ///< Its end, masked.
};

/// One agent's attempt at a scenario.
struct RunResult {
    enum class State { Queued, Running, Scoring, Passed, Failed, Error, Cancelled, Interrupted };

    std::string evaluation;
    int number = 0; ///< From 1 in its evaluation.
    std::string project;
    std::string scenario;
    std::string agent;
    State state = State::Queued;
    std::string sandbox;
    std::int64_t started = 0; ///< When it was queued, until it starts.
    std::int64_t durationMs = 0;
    std::optional<int> exitCode;
    std::size_t denials = 0;
    std::vector<Score> scores;
    std::vector<std::string> altered; ///< Protected paths that the agent changed, and scoring did not see.
    std::string error;

    bool isOver() const { return state >= State::Passed; }
    /// As the API gives it, which is also how it is stored.
    Json json() const;
};

database::Change saveResult(const RunResult& result);
database::Change eraseResults(const std::string& evaluation);
/// For a new daemon, which has nothing under way.
database::Change interruptResults();

/// Empty fields match everything.
struct ResultFilter {
    std::string evaluation;
    std::string project;
    std::string scenario;
    std::int64_t limit = 1000;
};
/// The newest that match, oldest first.
Result<Json> readResults(database::Database& database, const ResultFilter& filter);

} // namespace paddock::evaluation
