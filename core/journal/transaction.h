#pragma once

#include "core/journal/blobs.h"
#include "core/tree/root.h"

#include <functional>

namespace paddock::journal {

/// While a transaction runs, its files are in a folder of the target whose name starts with this.
constexpr std::string_view stagingPrefix = ".paddock-export-";

/// Changes many files of a folder, all or none, whatever fails and whenever the process dies.
///
/// The transaction counts as done once its owner has written its id down, which lets the owner's own
/// state change in the same instant. Until then, recovery takes everything back.
class Transaction {
public:
    /// Writes the id down atomically and durably.
    using Commit = std::function<Result<>(const std::string& id)>;
    /// The id that was last written down, read from the disk.
    using LastCommitted = std::function<Result<std::string>()>;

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
