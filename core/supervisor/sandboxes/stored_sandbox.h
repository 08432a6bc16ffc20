#pragma once

#include "core/isolation/limits/limits.h"
#include "core/record/database/tables.h"
#include "core/supervisor/sandboxes/spec.h"

namespace paddock::supervisor {

using State = api::SandboxState;
using api::Reach;

/// How a sandbox stands as a task. Its texts are masked.
struct TaskStatus {
    std::string title;                            ///< The user's, or empty.
    std::string firstPrompt;                      ///< Its first line.
    api::Activity activity = api::Activity::Idle; ///< Without regard to requests that wait.
    std::int64_t since = 0;
    std::string lastWords;
    std::int64_t turns = 0;
    bool inTurn = false;
    std::int64_t tokensBeforeTurn = 0;
    std::int64_t seen = 0;
    std::int64_t tokens = 0; ///< It only grows, also through a rewind.
    bool tokensReported = false;
    api::LineCounts lines;          ///< Of the changes that are left to review.
    std::string meteredRun;         ///< The last in which the gate counted tokens.
    std::int64_t meteredTokens = 0; ///< How many of `tokens` it counted there.

    bool operator==(const TaskStatus&) const = default;
};

/// What is stored about a sandbox. Times are milliseconds since 1970, or 0.
struct StoredSandbox {
    std::string id;
    Spec spec;
    State state = State::Starting;
    std::int64_t created = 0;
    std::int64_t started = 0;
    std::int64_t ended = 0;
    std::string session;
    std::string conversation; ///< The id of the last one that its agent reported.
    TaskStatus task;
    std::optional<int> exitCode;
    std::size_t changes = 0;
    std::size_t exports = 0;
    /// The branch of each repository that has one, by its path from the project, which is empty for the
    /// project.
    std::map<std::string, std::string> destinations;
    std::optional<api::PullRequestStatus> pullRequest;
    std::string forkOf; ///< The name of the sandbox that it was forked from, or empty.
    std::string forkPoint;
    std::vector<std::string> notices;
    std::vector<workspace::HiddenFile> hidden;
    Reach reach;
    limits::Limits limits;
    std::string searchPath;    ///< The PATH of its last start, on which its git is found.
    std::int64_t setAside = 0; ///< When it was removed, while it can still be recovered.
    bool setAsideWithWork = false;
    std::vector<api::LimitKind> approximate; ///< The limits that a watchdog held in its last run.

    api::Limits shownLimits() const;
    /// Empty for the checkout.
    std::string destination(const std::string& repository = {}) const;

    database::SandboxRow toRow() const;
    static Result<StoredSandbox> fromRow(const database::SandboxRow& row);
};

} // namespace paddock::supervisor
