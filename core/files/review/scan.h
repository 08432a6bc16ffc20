#pragma once

#include "core/files/review/trees.h"

namespace paddock::review {

/// A longer path is named in the notes, and not reviewed.
constexpr std::size_t longestReviewedPath = 8192;

/// One path, a folder's too, that is not as its baseline.
struct Difference {
    std::string path;
    Version before;
    Version after;
    std::string ignoredUnder; ///< The outermost ignored path that holds it, or empty.
};

struct Scan {
    std::vector<Difference> differences; ///< In tree::PathOrder.
    std::vector<std::string> notes;
    bool complete = true; ///< Otherwise something that may be work could not be read.
};

enum class Depth {
    Stat,    ///< Reads no file and enters no ignored folder: all that the agent touched is a difference.
    Visible, ///< Enters no ignored folder.
    Whole,
};

/// Costs what the agent touched, not the project's size.
Result<Scan> scan(Trees& trees, Depth depth);

} // namespace paddock::review
