#pragma once

#include "core/files/tree/blobs.h"
#include "core/files/tree/intent.h"
#include "core/files/tree/root.h"

namespace paddock::journal {

/// Changes many files of a folder, all or none, whatever fails and whenever the process dies.
class Transaction {
public:
    /// `journal` is the path of a file that only this uses. `locked` may be null.
    Transaction(std::string journal, tree::LockedFiles* locked, LastCommitted lastCommitted);

    /// Code::Conflict if a path does not hold its step's `before` at the moment it is replaced.
    Result<> run(const std::string& folder, Steps steps, const Blobs& blobs, const Commit& commit);

    /// Whether an earlier run left anything.
    bool isPending() const;
    /// Completes or takes back what an earlier run left. Returns whether that run counted as done.
    Result<bool> recover();

private:
    std::string m_journal;
    tree::LockedFiles* m_locked;
    LastCommitted m_lastCommitted;
};

} // namespace paddock::journal
