#pragma once

#include "core/files/review/rows.h"
#include "core/files/review/selection.h"

namespace paddock::review {

enum class Purpose {
    Export,      ///< What is ignored or runs by itself has to be named, and all must be as it was shown.
    Branch,      ///< The same, but the user's uncommitted work is in no danger.
    Try,         ///< The same rows, whatever was shown.
    TryOnBranch, ///< Likewise for a branch.
    Discard,     ///< Only what is ignored has to be named, and hunks are the ones to drop.
};

struct Choice {
    /// Ignored folders are unfolded. With hunks, `after` has only those; or for Purpose::Discard, `before`
    /// has all the others.
    std::vector<Row> rows;
    Exported outcome;
};

/// Code::NotFound for a path with no change, and Code::Conflict for a version or hunk that is gone.
Result<Choice> choose(Trees& trees, const Selection& selection, Purpose purpose);
/// The same for a place that may not be the destination, and so may lack more or less than the diff shows.
/// It leaves `trees` toward that place.
Result<Choice> chooseToward(Toward place, Trees& trees, const Selection& selection, Purpose purpose);

/// The row of a path, its old one included, or of a file in an ignored folder. Null if there is none.
const Row* findRow(const std::vector<Row>& rows, const std::string& path);

} // namespace paddock::review
