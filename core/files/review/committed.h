#pragma once

#include "core/files/review/trees.h"

namespace paddock::review {

/// How one of the project's paths stands in the user's own repository, right now.
struct Committed {
    enum class State {
        NoRepository,
        Unknown, ///< Git would not say.
        Same,    ///< The project has the last commit's content, or both have none.
        Differs,
    };
    State state = State::NoRepository;
    /// As git would check them out. They have `bytes` only where the state is Differs, and then not if
    /// they are too large or were never fetched.
    Version head;
    Version staged;
};

/// The project and those of its folders above `path` that are a repository's top, the innermost last.
std::vector<std::string> checkoutsAbove(Trees& trees, const std::string& path);

/// Asks the user's git, a few times for each repository. It writes nothing there.
Result<std::map<std::string, Committed>> askCommitted(Trees& trees, const std::vector<std::string>& paths);

} // namespace paddock::review
