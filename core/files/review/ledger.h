#pragma once

#include "core/base/sys/process.h"
#include "core/files/tree/root.h"
#include "core/files/tree/step.h"

#include <map>
#include <optional>
#include <set>

namespace paddock::review {

/// What a path is compared with, where that is no longer the base.
struct Baseline {
    journal::State state;
    /// Set while a branch and the checkout have had different exports. `state` is then the branch's, and this
    /// is what the project's own file last had in common with the sandbox.
    std::optional<journal::State> ancestor;
    bool checkoutIsAhead = false; ///< Of the two, `ancestor` was exported last.

    bool operator==(const Baseline&) const = default;
};

/// A branch that an export moved.
struct BranchMove {
    std::string checkout; ///< The project or one of its submodules, relative to the project.
    std::string name;
    std::string before; ///< Empty if the export made it.
    std::string after;
};

/// All that undo needs.
struct PastExport {
    struct Moved {
        std::string path;
        std::optional<Baseline> before;
        Baseline after;
    };

    std::int64_t time = 0;
    std::vector<std::string> paths;
    std::vector<Moved> baselines;
    std::string folder; ///< Where the steps were written.
    journal::Steps steps;
    std::vector<BranchMove> branches;
    std::optional<std::string> formerDestination; ///< If the export changed it.
    std::size_t repositories = 1; ///< That it went to. The ledger of each has its part, with the same time.

    /// The project's own, or "". It is moved after those of its submodules.
    std::string branch() const { return branches.empty() ? std::string() : branches.back().name; }
    const Moved* find(const std::string& path) const;
};

/// The review's own state, in one file that is replaced whole.
struct Ledger {
    std::map<std::string, Baseline, tree::PathOrder> baselines;
    std::vector<PastExport> exports; ///< Oldest first.
    /// In a fork, the exports that its source had made, which only the source can take back.
    std::vector<PastExport> inherited;
    /// The times of the exports that were taken back, which snapshots may still count as made.
    std::set<std::int64_t> undone;
    /// What the last discard took out of the sandbox, until that is undone.
    journal::Steps discarded;
    std::vector<journal::Steps> earlierDiscards; ///< Oldest first.
    std::vector<std::int64_t> discardTimes;      ///< Of the last ones of those, likewise.
    /// The commit that a checkout started from or was last updated to, by its path. Without an entry, it is
    /// the base's.
    std::map<std::string, std::string> heads;
    /// The branches that exports have made.
    std::set<std::string> branches;
    std::string destination; ///< One of them, or empty for the checkout.
    /// All that exports have put on branches, also if they were taken back.
    std::set<std::string> commits;
    /// The ref that the checkout was on when the last branch began, and its commit then. May be empty.
    std::string trunk;
    std::string trunkCommit;
    /// What finds the git that made them, since another may not read the repository.
    sys::Environment gitEnvironment;
    std::string lastTransaction;
    std::string lastJoint; ///< The id of the last change to several repositories that it had a part in.

    /// A missing file is an empty ledger.
    static Result<Ledger> load(const std::string& path);
    Result<> save(const std::string& path) const;

    /// Makes these the last discard, and forgets the oldest of too many.
    void pushDiscard(journal::Steps steps);
    /// Takes the last discard off, so that the one before is next.
    journal::Steps popDiscard();

    std::set<std::string> blobsInUse() const;
};

/// What the user last read. Empty and not `whole` if they never looked.
struct Shown {
    using Content = std::pair<std::string, std::string>; ///< A path, and its mode and hash.

    std::map<std::string, std::string> versions; ///< By path.
    bool whole = false;         ///< There was no other change, so any other is one that they have not seen.
    std::set<Content> contents; ///< That count as read whatever their baselines become: see Seen.
};
Shown loadShown(const std::string& path);
Result<> saveShown(const std::string& path, const Shown& shown);

} // namespace paddock::review
