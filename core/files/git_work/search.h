#pragma once

#include "core/files/git_work/checkouts.h"
#include "core/files/git_work/piece.h"

namespace paddock::git_work {

/// What a throw-away sandbox is to run. It gets the workspace's files, its base at `basePath`, and the
/// worktrees that are stored elsewhere, all copy-on-write; and `out`, writable, at `outPath`.
struct Inspection {
    static constexpr const char* basePath = "/run/base";
    static constexpr const char* outPath = "/run/found";
    static constexpr int mostPieces = 10'000; ///< As in the script. Each gets a numbered folder in `out`.

    const workspace::Workspace& workspace;
    std::vector<Checkout> worktrees;
    std::string out;
    std::vector<std::string> argv;
};
/// Returns once every process of that sandbox has gone.
using Inspect = std::function<Result<>(const Inspection&)>;

/// Asks git about the checkouts, and keeps each piece in a folder of `folder`. The pieces are not yet judged.
Result<std::vector<Piece>> search(review::Trees& trees, const Checkouts& checkouts, const std::string& folder,
                                  const Inspect& inspect);

} // namespace paddock::git_work
