#pragma once

#include "core/record/database/database.h"

namespace paddock::database {

/// Brings the database to this release's schema, one version a transaction. Returns the version that it
/// found, which is 0 for a new database. One of a version that it does not know is left untouched, and is an
/// error.
Result<std::int64_t> migrate(Database& database);

} // namespace paddock::database
