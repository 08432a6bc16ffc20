#pragma once

#include "core/files/review/context.h"
#include "core/files/snapshots/snapshot_store.h"

/// A file's baseline has to go wherever the file goes. With a newer one, an export of the older file would
/// take the user's later edits back; and with that of an export that was undone, work would drop out of the
/// review.
namespace paddock::snapshots {

/// The review's state for a workspace whose files become the snapshot's, or with null those of the start.
/// `live` is prepared. The result names blobs of both.
Result<review::Ledger> ledgerAt(review::Context& live, const Snapshot* snapshot);

/// The same for a restore. The sandbox's branch keeps what it has been given since, so that is left to review
/// as taken out again.
Result<review::Ledger> ledgerForRestore(review::Context& live, const Snapshot* snapshot);

/// A fork cannot take back the exports of its source, and its destination is the checkout.
review::Ledger ledgerForFork(review::Ledger source);

/// Writes a ledger, with hard links to its blobs, as the review's state of the folder `to`. `from` are the
/// folders whose reviews have those blobs.
Result<> storeLedger(const review::Ledger& ledger, const std::vector<std::string>& from,
                     const std::string& to);

/// Gives a draft the review's present state, in a folder that all snapshots with the same state share.
Result<> shareLedger(const review::Context& live, const Snapshot& draft);

/// In a fork, follows the exports that its source has taken back.
Result<> followUndo(review::Context& fork, const std::set<std::int64_t>& undone);

} // namespace paddock::snapshots
