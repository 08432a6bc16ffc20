#pragma once

#include "core/files/review/rows.h"

namespace paddock::review {

/// What the baselines become once these rows have crossed, folders that come or go with them included.

Result<std::map<std::string, Version, tree::PathOrder>> baselinesAfter(Trees& trees, const Origin& origin,
                                                                       const std::vector<Row>& rows);

/// The ledger with an export of these rows added. With `toBranch`, the project's files have not got them.
Result<Ledger> ledgerAfterExport(Trees& trees, const std::vector<Row>& rows, PastExport past, bool toBranch);

/// Moves back the baselines of an export that has been taken back.
void restoreBaselines(Ledger& ledger, const PastExport& past);

} // namespace paddock::review
