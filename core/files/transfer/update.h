#pragma once

#include "core/files/review/access.h"
#include "core/files/review/review.h"

namespace paddock::inbound {

/// What git in the sandbox has worked out for the user's new commits, and is yet to be written.
struct PreparedCommits {
    struct File {
        std::string path;
        std::optional<std::string> before;
        std::string after;
    };
    std::vector<File> files; ///< Of its repositories: indexes, refs and their logs.
    std::vector<std::string> removed;
    std::map<std::string, std::string> heads; ///< As in the ledger.
    std::vector<std::string> notes;
    std::vector<PreparedCommits> siblings; ///< In the project's, those of each sibling.
};

struct UpdateRequest {
    review::Resolutions resolutions;
    bool dryRun = false;
    sys::Environment environment;           ///< The caller's, for their git.
    std::optional<PreparedCommits> commits; ///< From prepareUpdate(), if the update cannot run a command.
};

struct Updated {
    std::vector<std::string> updated;
    std::vector<std::string> merged;
    std::string commit; ///< The project's commit that the sandbox now has, or empty.
    std::vector<std::string> notes;
    bool commitsWait = false; ///< After a dry run: there are new commits, which take a command to prepare.
};

/// Merges what the user has done meanwhile into the sandbox: their files and their commits, all or nothing.
Result<Updated> update(review::Review& review, const review::Access& access, const UpdateRequest& request);

/// The part of an update that needs a running sandbox, for one that is to be stopped again before the rest.
Result<PreparedCommits> prepareUpdate(review::Review& review, const review::Access& access,
                                      const UpdateRequest& request);

} // namespace paddock::inbound
