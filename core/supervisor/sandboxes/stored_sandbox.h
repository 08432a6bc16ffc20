#pragma once

#include "core/files/workspace/workspace.h"
#include "core/isolation/limits/limits.h"
#include "core/isolation/rootfs/plan.h"
#include "core/network/gate/gate.h"
#include "core/record/database/tables.h"

#include <chrono>

namespace paddock::agents {
struct Routing;
}

namespace paddock::blueprint {
struct Built;
}

namespace paddock::supervisor {

enum class State { Starting, Running, Stopped, Interrupted, Suspended };
std::string_view nameOf(State state);

/// Whether a sandbox stays when its command ends.
enum class Keep { Always, IfChanged, Never };
Result<Keep> keepFromName(std::string_view name);

/// Makes a sandbox the self-check's: it has none of the user's settings and no lasting home, and gets these.
struct SelfCheckSetup {
    std::vector<gate::FixedRoute> routes;
    std::vector<rootfs::Granted> granted;
};

/// What a sandbox was asked to be.
struct Spec {
    std::string name; ///< Empty to have one chosen.
    std::string project;
    std::string folder; ///< Where the command starts, relative to the project.
    std::string agent;
    std::string title;
    std::string blueprint;
    /// What the blueprint's set-up made, from Builder::prepare(). Null if it has nothing to make.
    std::shared_ptr<const blueprint::Built> built;
    std::vector<std::string> command;       ///< Empty if idle. Stored with its secrets masked.
    std::vector<std::string> resumeCommand; ///< The same for going on with an agent's conversation.
    std::vector<std::string> allow;
    std::vector<std::string> allowPrivate;
    std::vector<std::string> volumes;          ///< As NAME:TARGET.
    std::map<std::string, std::string> limits; ///< As they were typed, by their names in the policy file.
    bool ask = true;
    bool dryRun = false; ///< Writes to hosts with HTTP rules are answered and recorded, and not sent.
    std::chrono::milliseconds hold = std::chrono::minutes(2); ///< How long a request waits for its answer.
    Keep keep = Keep::Always;
    bool demo = false;
    bool freshHome = false;        ///< Its home is empty at each start, and not the project's lasting one.
    std::string pool;              ///< While it waits, unused, in that pool. Not stored.
    std::string settings;          ///< The settings files when it was made; see keepSettings().
    bool settingsAreFixed = false; ///< Those apply, whatever the files say now.
    std::vector<std::string> readOnly; ///< On top of the policy's, like `mounts`. Neither is stored.
    std::vector<rootfs::Granted> mounts;
    bool withoutVolumes = false;         ///< Whatever the policy says. Not stored.
    std::optional<SelfCheckSetup> trial; ///< Not stored.
    /// Where its agent sent prompts and keys in its last run under this daemon, or null.
    std::shared_ptr<const agents::Routing> routing;

    // Used when the workspace is made, and not stored.
    std::string task;       ///< For the agent. completeSpec() moves it into the command.
    std::string from;       ///< A commit to start from, or empty.
    std::string sameBaseAs; ///< The id of a sandbox whose frozen base to start from, or empty.
    /// For a check, which also gets a fresh home: runs on a worker, before the new workspace is mounted.
    std::function<Result<>(const workspace::Workspace&)> afterFreeze;
};

/// What a run was given, for the user to see.
struct Reach {
    std::string workspace = "copy";
    std::vector<std::string> hosts;
    std::string otherHosts = "ask";
    std::vector<std::string> mounts;
    std::vector<std::string> volumes;
    std::vector<std::string> devices;
    bool nestedNamespaces = false;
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
    std::vector<std::string> approximate; ///< The limits that a watchdog held in its last run.

    database::SandboxRow toRow() const;
    static Result<StoredSandbox> fromRow(const database::SandboxRow& row);
};

} // namespace paddock::supervisor
