#pragma once

#include "core/files/review/change.h"
#include "core/files/review/contents.h"
#include "core/files/review/ledger.h"
#include "core/files/tree/delivery.h"
#include "core/files/tree/transaction.h"
#include "core/files/workspace/locked_files.h"
#include "core/files/workspace/workspace.h"

namespace paddock::review {

/// The part of a change that depends only on its two contents.
struct Comparison {
    int oldCount = 0;
    int newCount = 0;
    int added = 0;
    int removed = 0;
    std::string summary;
    flags::Flags flags;
    std::vector<diff::Hunk> hunks;
};

class Review;

/// What a Review keeps between calls about one repository.
struct Context {
    Context(workspace::Workspace ofWorkspace, std::shared_ptr<workspace::LockedFiles> lockedFiles);

    /// Call first in every operation: recovers from a crash, and loads the ledger.
    Result<> prepare();
    /// Replaces the ledger, on disk and here.
    Result<> commit(Ledger next);
    /// The same, together with steps in a folder of the machine: both happen, or neither.
    Result<> commit(Ledger next, const std::string& folder, journal::Steps steps);
    /// The same with steps in the sandbox. `mounted` is as in Access.
    Result<> commitInSandbox(Ledger next, int mounted, journal::Steps steps);
    /// The same with moves of the user's branches, of which the project's own comes last.
    Result<> commitWithBranches(Ledger next, const std::vector<BranchMove>& moves,
                                const sys::Environment& environment);

    /// One of those three, which has yet to be made.
    struct Deferred {
        Ledger ledger;
        std::string folder;
        journal::Steps steps;
        std::optional<int> mounted; ///< Set if the steps are in the sandbox.
        std::vector<BranchMove> moves;
        sys::Environment environment;
    };
    /// Makes this one's and its siblings' deferred commits as one. A sibling's ledger waits beside its place,
    /// and counts once this one's names the same joint change.
    Result<> commitDeferred();
    /// Puts a waiting ledger in place, or drops it.
    Result<> settle() const;

    /// Those of the workspace's siblings, which last as long as this.
    Result<std::vector<Review*>> siblings();
    /// An error of this repository's, for a user who may have several.
    Error named(const Error& error) const;

    /// Completes or takes back every operation that was cut short, and returns whether one was taken back.
    /// That includes its siblings'. prepare() leaves out those in the sandbox, since it cannot know whether
    /// that is mounted.
    Result<bool> recover(int mounted = -1);
    Result<bool> recoverSandbox(int mounted);

    /// Drops the contents that the ledger does not name, if it is known to be the one on disk.
    void tidy();

    /// The path of one of the review's own files.
    std::string file(std::string_view name) const;
    journal::Transaction transaction() const;

    const workspace::Workspace workspace;
    const std::shared_ptr<workspace::LockedFiles> locked;
    journal::Blobs blobs;
    Ledger ledger;
    std::uint64_t generation = 0; ///< Grows with each new ledger; 0 before the first.
    std::vector<Conflict> conflicts;
    std::string prefix;              ///< What clients see before its paths, such as "../lib", or empty.
    const Context* leader = nullptr; ///< For a sibling, the project's.
    bool defers = false;             ///< See changeTogether().
    std::optional<Deferred> deferred;
    bool ignoresNothing = false; ///< For a review of files that git itself has chosen.
    /// In such a review, how many layers with those files lie over the base.
    std::size_t piecesLayers = 0;

    // Answers that are costly to find again. Any of them can be dropped at any time.
    HashMemory hashes;
    std::unordered_map<std::string, bool> ignored; ///< By path, or by the text of a folder's own rules.
    std::unordered_map<std::string, Comparison> compared; ///< By version, without lines.
    std::string renamesKey;
    std::map<std::string, std::string> renames;          ///< Old paths by new.
    std::unordered_map<std::string, std::string> merged; ///< How much of one commit's work another holds.
    std::string branchConflictsKey;
    std::set<std::string> branchConflicts;

private:
    void adopt(Ledger next);
    /// `write` makes the change, and saves the ledger that it is given.
    Result<> commitBy(Ledger next, const std::function<Result<>(Ledger&)>& write);
    /// Carries out the steps, and calls `decide` with their id in `next`.
    Result<> write(Deferred& change, Ledger& next, const std::function<Result<>()>& decide);
    Result<> commitOrDefer(Deferred change);
    Result<> commitNow(Deferred change);
    journal::LastCommitted lastCommitted() const;
    journal::Delivery delivery(int mounted = -1) const;

    bool m_stale = true;
    std::vector<std::shared_ptr<Review>> m_siblings;
};

} // namespace paddock::review
