#pragma once

#include "core/files/review/ledger.h"

namespace paddock::review {

/// Moves branches of the user's repositories and replaces the ledger, all or none, whenever the process dies.
///
/// The last move decides, and not the ledger, because the user can see and use a branch before a new daemon
/// has started. Recovery asks git whether it was made. If so it puts the ledger in place, and otherwise it
/// moves the other branches back.
class BranchMoves {
public:
    /// `folder` holds the ledger, and the journal beside it.
    BranchMoves(std::string project, const std::string& folder);

    /// Code::Conflict if a branch is in use, or no longer at its move's `before`. None may be pending.
    Result<> run(const std::vector<BranchMove>& moves, const Ledger& next,
                 const sys::Environment& environment);

    bool isPending() const;
    /// Completes or takes back what an earlier run left. Returns whether that run counted as done.
    Result<bool> recover();

private:
    Result<> move(const std::vector<BranchMove>& moves, const sys::Environment& environment);
    Result<> adoptLedger();

    std::string m_project;
    std::string m_journal;
    std::string m_ledger;
    std::string m_nextLedger;
};

} // namespace paddock::review
