#pragma once

#include "core/files/review/plan.h"

namespace paddock::review {

/// What the user has read, which is all that an export may write once they have read a diff.
///
/// A diff notes each row's version, which also names its baseline. So an operation that moves baselines or
/// writes into the sandbox first notes the contents of the rows that are still as they were read, and what it
/// is about to make of them. If the operation then fails, the user has at worst to look again.
class Seen {
public:
    /// What becomes of the contents that a plan replaces. Once the user's edits are in a file, its earlier
    /// content would take them out again; but a discard can be taken back.
    enum class Earlier { Forgotten, Kept };

    explicit Seen(Trees& trees);

    /// Whether an export may write this row.
    Result<bool> covers(const Row& row);
    /// Whether the last diff had a row for this path.
    bool listed(const std::string& path) const { return m_shown.versions.contains(path); }

    /// `rows` are all those of the review.
    Result<> keep(const std::vector<Row>& rows);
    /// The same, and the results of a plan that merges `merged` into the sandbox, where the files that it
    /// merges into were read or have no change.
    Result<> keepThrough(const std::vector<Row>& merged, const Plan& plan, Earlier earlier);
    /// Before the rows are taken toward the other of checkout and branch. What was exported to either needs
    /// no second look.
    Result<> keepForOtherSide();
    /// What an export wrote needs no second look after it is taken back.
    void keepExported(const PastExport& past);

private:
    Result<Shown::Content> contentOf(const std::string& path, const Version& version);
    Result<bool> hasContent(const std::string& path, const Version& version);
    void save();

    Trees& m_trees;
    Shown m_shown;
    std::set<Shown::Content> m_saved;
};

} // namespace paddock::review
