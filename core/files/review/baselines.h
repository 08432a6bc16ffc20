#pragma once

#include "core/files/review/rows.h"

namespace paddock::review {

/// What the baselines become once these rows have crossed, folders that come or go with them included.

Result<std::map<std::string, Version, tree::PathOrder>> baselinesAfter(Trees& trees, const Origin& origin,
                                                                       const std::vector<Row>& rows);

enum class Reached {
    Everywhere,   ///< To the checkout, and no branch waits for it.
    OnlyCheckout, ///< The sandbox's branch goes on lacking it.
    OnlyBranch,
};
/// The ledger with an export of these rows added, which `trees` were toward.
Result<Ledger> ledgerAfterExport(Trees& trees, const std::vector<Row>& rows, PastExport past,
                                 Reached reached);

/// Sets the destination as a part of the ledger's last export.
void moveDestination(Ledger& ledger, const std::string& branch);

/// Moves back the baselines of an export that has been taken back.
void restoreBaselines(Ledger& ledger, const PastExport& past);

} // namespace paddock::review
