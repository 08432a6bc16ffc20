#pragma once

#include "core/record/database/database.h"

#include <set>

/// Which recorded program a pid stands for. Pids are used again, and the `seq` of an `exec` event never is.
namespace paddock::audit {

/// The JSON of the latest `exec` event of each of these pids that has one, and no `exit` since.
Result<std::map<int, std::string>> programsOf(database::Database& database, const std::string& sandbox,
                                              std::set<int> pids);

/// Whether the record has the end of the process `pid`, or of its run, after the event `seq`.
Result<bool> hasEndedSince(database::Database& database, const std::string& sandbox, int pid,
                           std::int64_t seq);

} // namespace paddock::audit
