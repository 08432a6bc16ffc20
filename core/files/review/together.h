#pragma once

#include "core/files/review/routing.h"

namespace paddock::review {

/// Whether other exports wait already while the change is worked out, or only while it is written.
enum class Turn { Throughout, ForWriting };

/// Changes several repositories of a review, all or none, whatever fails and whenever the process dies.
///
/// `change` is called for each share, and what it commits with steps or branches is only noted. If all
/// succeed, the whole is written, and the project's ledger decides it. Otherwise the review has the conflicts
/// of all.
Result<> changeTogether(Review& review, const std::vector<Share>& shares, Turn turn,
                        const std::function<Result<>(const Share&)>& change);

/// The repositories that took part in the latest of some kind of change. `timeIn` is 0 for one that has none,
/// and if all are, the result is the project.
Result<std::vector<Share>> sharesOfLast(Review& review, std::int64_t (*timeIn)(const Ledger&));
std::int64_t timeOfLastExport(const Ledger& ledger);
std::int64_t timeOfLastDiscard(const Ledger& ledger);

} // namespace paddock::review
