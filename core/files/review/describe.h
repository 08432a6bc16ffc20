#pragma once

#include "core/files/review/flagging.h"

namespace paddock::review {

/// What can be said of a row without reading its files.
Change changeOf(const Row& row);

/// The row's diff, with lines.
Result<Comparison> compareRow(Trees& trees, const Row& row);
/// The same without lines, which the review remembers for that version of the row.
Result<Comparison> compareOnce(Trees& trees, const Row& row, const std::string& version);

/// Turns rows into what the user is shown.
class Describer {
public:
    Describer(Trees& trees, const std::vector<Row>& rows);

    /// A file that the agent is writing at this moment gets a summary, not an error.
    Result<Change> describe(const Row& row, bool withLines);

private:
    bool wouldConflict(const Row& row);

    Trees& m_trees;
    const std::vector<Row>& m_rows;
    Flagger m_flagger;
    bool m_massDeletion;
    std::optional<std::set<std::string>> m_branchConflicts;
};

} // namespace paddock::review
