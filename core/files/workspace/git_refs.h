#pragma once

#include "core/files/workspace/git_audit.h"

namespace paddock::workspace {

using ObjectIds = std::set<std::string>;

/// Everything in a repository that leads to objects, apart from its indexes.
struct GitRefs {
    struct Ref {
        std::string name;
        std::string id;
        std::string target; ///< Of a symbolic one.
    };
    /// A worktree's view, by the path of its folder in the git folder. Only a reftable needs more than "".
    std::map<std::string, std::vector<Ref>> views;

    ObjectIds history; ///< Branches, tags, each HEAD, and a merge or rebase that is under way.
    ObjectIds stash;
    ObjectIds logs;                        ///< Reflogs and keepsakes.
    std::set<std::string> plaintextCaches; ///< Refs under which git keeps what a filter decrypted for a diff.
    bool isReftable = false;
    bool logsHoldToken = false; ///< In a reftable, whose logs cannot be rewritten line by line.
};

Result<GitRefs> readRefs(const GitSubject& subject, const git::Command& git, const std::string& project);

/// For GitAudit::tables: the refs that the audit leaves, with no log but the stash's. They are written by git
/// into `scratch`/.git. `digits` is the length of an id.
Result<std::map<std::string, std::string>> rebuildReftables(const GitSubject& subject, const GitRefs& refs,
                                                            const GitAudit& audit, const git::Command& git,
                                                            const std::string& scratch, std::size_t digits);

/// `git rev-list` from some objects and without others. What the repository lacks is passed over.
Result<std::vector<std::string>> listRevisions(const git::Command& git, std::vector<std::string> options,
                                               const ObjectIds& from, const ObjectIds& without = {});

} // namespace paddock::workspace
