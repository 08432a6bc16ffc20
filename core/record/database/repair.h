#pragma once

#include "core/record/database/database.h"

/// What to do about a damaged database. No other connection may be open meanwhile.
namespace paddock::database {

/// Fails with Database::damaged if a connection has met damage in the file, or if a check finds some now. Of
/// a large file only the small tables are checked, since this delays the daemon's start.
Result<> checkForDamage(const std::string& path);

/// Moves the file aside, and leaves in its place a new one with every row that can still be read. Returns
/// where the damaged file is.
Result<std::string> repair(const std::string& path);

} // namespace paddock::database
