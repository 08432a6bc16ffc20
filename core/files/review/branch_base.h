#pragma once

#include "core/files/git/command.h"
#include "core/files/review/trees.h"

namespace paddock::branch {

/// What the next commit of a branch goes on.
struct Base {
    std::string tip;    ///< Of the user's branch, or empty if they have none of that name.
    std::string parent; ///< Empty in a repository with no commit.
    /// If there are any, `parent` only stands in for a merge of these commits, which is yet to be made.
    std::vector<std::string> merges;
    bool isNew = false; ///< The branch begins here, perhaps for the second time.
    /// It has what the sandbox has exported to branches, so the rows to put on it are those toward a branch.
    bool hasEarlierWork = false;
    std::string note; ///< A sentence for the user, where this is not the obvious place.
};

/// Finds out from the user's refs what has become of a branch: who has added to it, and whether it has been
/// merged. It fetches nothing and moves no ref.
class Bases {
public:
    /// `git` stores the objects of a base, and `probe` those that are only tried.
    static Result<Bases> of(review::Trees& trees, std::string name, const git::Command& git,
                            const git::Command& probe);

    Result<Base> usual();
    /// For a selection that conflicts with the usual base, since it builds on what that lacks: the user's
    /// commits that an update brought, or a branch that is not yet merged. `paths` are the selection's.
    Result<std::optional<Base>> wider(const Base& usual, const std::set<std::string>& paths);

    /// Whether the branch is still there, has work that is not merged, and is not the checkout's own.
    Result<bool> isOpen();

private:
    struct Merge {
        std::string ref; ///< The one that has the work, or empty for the commit that the sandbox is on.
        std::string commit;
        std::string upTo; ///< The last commit of the branch that it holds.
    };

    Bases(review::Trees& trees, std::string name, git::Command git, git::Command probe);

    std::string ref(const std::string& name) const;
    std::string remoteTipOf(const std::string& name) const;
    /// The newest commit of a branch, here or as last fetched; or "".
    std::string headOf(const std::string& name) const;
    std::vector<Merge> trunksFor(const std::string& name, const std::string& head) const;
    std::optional<Merge> mergeOf(const std::string& name, const std::string& head) const;
    Result<Base> ofNewBranch();
    Result<std::optional<Base>> merging(Base base, const std::string& ours, const std::string& other,
                                        const std::string& squashed);
    Result<std::string> withoutSettled(const std::string& head, const std::set<std::string>& paths);

    review::Trees& m_trees;
    const review::Ledger& m_ledger;
    std::string m_name;
    git::Command m_git;
    git::Command m_probe;
    std::string m_start;
    std::map<std::string, std::string> m_refs;      ///< Commits, by whole name.
    std::map<std::string, std::string> m_upstreams; ///< Likewise.
};

} // namespace paddock::branch
