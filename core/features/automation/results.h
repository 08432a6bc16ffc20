#pragma once

#include "core/api/types/evaluations.h"
#include "core/record/database/writer.h"

namespace paddock::evaluation {

database::Change saveResult(const api::EvalRun& result);
database::Change eraseResults(const std::string& evaluation);
/// For a new daemon, which has nothing under way.
database::Change interruptResults();

/// The newest that match, oldest first. Empty fields match everything.
Result<std::vector<api::EvalRun>> readResults(database::Database& database, const api::EvalList& filter);

} // namespace paddock::evaluation
