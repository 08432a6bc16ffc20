#pragma once

#include "core/files/review/scan.h"

namespace paddock::review {

/// One change as the user sees it. A folder has a row only if it is empty, ignored or has a new mode;
/// otherwise it comes and goes with its files.
struct Row {
    std::string path;
    std::string oldPath; ///< Empty unless renamed.
    Version before;
    Version after;
    bool ignored = false;
    std::vector<Row> members; ///< Of an ignored folder.

    Status status() const;
    const std::string& source() const { return oldPath.empty() ? path : oldPath; }
};

/// What the place that rows come from has at a path. Folders come and go according to it.
using Origin = std::function<Result<Version>(const std::string& path)>;
Origin originIn(tree::Tree& tree);

/// Sorted in tree::PathOrder.
Result<std::vector<Row>> rowsOf(Trees& trees, const Scan& scan);

/// Joins deleted and added rows that have the same or similar content.
void findRenames(Trees& trees, std::vector<Row>& rows);

/// Names exactly what the row would write, and over what.
Result<std::string> versionOf(Trees& trees, const Row& row);

} // namespace paddock::review
