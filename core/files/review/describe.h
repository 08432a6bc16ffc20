#pragma once

#include "core/files/review/flagging.h"

namespace paddock::review {

/// What can be said of a row without reading its files.
Change changeOf(const Row& row);

/// The row's diff, with lines.
Result<Comparison> compareRow(Trees& trees, const Row& row);

/// Turns rows into what the user is shown.
class Describer {
public:
    Describer(Trees& trees, const std::vector<Row>& rows);

    /// A file that the agent is writing at this moment gets a summary, not an error.
    Result<Change> describe(const Row& row, bool withLines);

private:
    Result<Comparison> comparison(const Row& row, const std::string& version, bool withLines);
    bool wouldConflict(const Row& row);

    Trees& m_trees;
    const std::vector<Row>& m_rows;
    Flagger m_flagger;
    bool m_massDeletion;
};

} // namespace paddock::review
