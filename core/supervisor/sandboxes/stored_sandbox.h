#pragma once

#include "core/isolation/limits/limits.h"
#include "core/record/database/tables.h"
#include "core/supervisor/sandboxes/spec.h"

namespace paddock::supervisor {

using State = api::SandboxState;
using api::Reach;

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
    std::optional<int> exitCode;
    std::size_t changes = 0;
    std::size_t exports = 0;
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

    database::SandboxRow toRow() const;
    static Result<StoredSandbox> fromRow(const database::SandboxRow& row);
};

} // namespace paddock::supervisor
