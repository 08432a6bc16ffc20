#pragma once

#include "core/files/review/start_commit.h"
#include "core/files/transfer/update.h"

/// The part of an update that brings the user's commits into the sandbox's repositories.
namespace paddock::inbound {

/// A checkout of the project that the sandbox has too.
struct Repository {
    std::string checkout;
    git::Folders folders;
    git::Command git; ///< On the user's.
    std::string head; ///< The user's commit; empty if they have none.
    std::string last; ///< The one that the sandbox has.
    /// The files of a merge or rebase that the sandbox was started in, and that the agent has left alone.
    std::vector<std::string> inherited;
    bool isBehind = false;
};

/// A checkout that the user's git cannot read gets a sentence in `notes` instead.
Result<std::vector<Repository>> findRepositories(review::Trees& trees,
                                                 const std::vector<std::string>& checkouts,
                                                 const sys::Environment& environment,
                                                 std::vector<std::string>& notes);

/// Gives the repositories that are behind the objects that they lack, and has git inside work out their next
/// index and refs. Nothing that git would show changes. It replaces the ledger by an equal one, so contents
/// that were stored before are gone. Code::Conflict if the agent is in the middle of a merge or rebase.
Result<PreparedCommits> prepareCommits(review::Trees& trees, const review::Access& access,
                                       const std::vector<Repository>& repositories,
                                       const std::vector<std::string>& hidden);

/// Adds the steps that write the prepared files. Code::Conflict if git has been used in the sandbox since.
Result<> addCommitSteps(review::Trees& trees, const review::Access& access, const PreparedCommits& prepared,
                        journal::Steps& steps);

} // namespace paddock::inbound
