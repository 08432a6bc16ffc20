#pragma once

#include "core/api/types/sandbox.h"
#include "core/files/workspace/workspace.h"
#include "core/isolation/rootfs/plan.h"
#include "core/network/gate/gate.h"

#include <chrono>

namespace paddock::agents {
struct Routing;
}

namespace paddock::blueprint {
struct Built;
}

/// What a sandbox is asked to be, in three parts that last for different times.
namespace paddock::supervisor {

using api::Keep;

/// The part that is stored.
struct Spec {
    std::string name; ///< Empty to have one chosen.
    std::string project;
    std::string folder;            ///< Where the command starts, relative to the project.
    std::vector<std::string> with; ///< Further repositories, as absolute paths.
    std::string agent;
    std::string title;
    std::string attemptOf; ///< The id that the attempts at one task share, or empty.
    std::string blueprint;
    /// What the blueprint's set-up made, from Builder::prepare(). Null if it has nothing to make.
    std::shared_ptr<const blueprint::Built> built;
    std::vector<std::string> command;       ///< Empty if idle. Stored with its secrets masked.
    std::vector<std::string> resumeCommand; ///< The same for going on with an agent's conversation.
    std::string prompt; ///< The one that it began with, which is no part of `command`. Masked too.
    std::vector<std::string> allow;
    std::vector<std::string> allowPrivate;
    std::vector<std::string> volumes;          ///< As NAME:TARGET.
    std::map<std::string, std::string> limits; ///< As they were typed, by their names in the policy file.
    bool ask = true;
    bool containers = false; ///< On top of the policy.
    bool dryRun = false;     ///< Writes to hosts with HTTP rules are answered and recorded, and not sent.
    std::chrono::milliseconds hold = std::chrono::minutes(2); ///< How long a request waits for its answer.
    Keep keep = Keep::Always;
    bool demo = false;
    bool freshHome = false;        ///< Its home is empty at each start, and not the project's lasting one.
    std::string settings;          ///< The settings files when it was made; see keepSettings().
    bool settingsAreFixed = false; ///< Those apply, whatever the files say now.
};

/// Makes a sandbox the self-check's: it has none of the user's settings and no lasting home, and gets these.
struct SelfCheckSetup {
    std::vector<gate::FixedRoute> routes;
    std::vector<rootfs::Granted> granted;
};

/// The part that only Paddock's own features set, and that lasts as long as the daemon or the run.
struct Switches {
    std::string pool;                  ///< While it waits, unused, in that pool.
    std::vector<std::string> readOnly; ///< On top of the policy's, like `mounts`.
    std::vector<rootfs::Granted> mounts;
    bool withoutVolumes = false; ///< Whatever the policy says.
    bool endsWithDaemon = false; ///< Something in the daemon is waiting for it, and would not be there again.
    std::optional<SelfCheckSetup> selfCheck;
};

/// The part that is used once, to make the workspace.
struct WorkspaceSource {
    std::string commit;     ///< One to start from, or empty.
    std::string sameBaseAs; ///< The id of a sandbox whose frozen base to start from, or empty.
    /// Writes into the new workspace, on a worker, before it is mounted. May be empty.
    std::function<Result<>(const workspace::Workspace&)> afterFreeze;
    std::map<std::string, std::string> siblingCommits; ///< Like `commit`, by their paths from the project.
};

struct SandboxRequest {
    Spec spec;
    Switches switches;
    WorkspaceSource source;
    std::string task;   ///< For the agent. completeRequest() moves it into the command.
    std::string prompt; ///< For an agent that then stays in its terminal.
    bool idle = false;  ///< It has no main command.
};

/// All that decides a sandbox's policy besides the settings files, as a value for a worker.
struct PolicyInputs {
    Spec spec;
    Switches switches;
    /// Where its agent sends prompts and keys in this run. Null for the profile's own hosts.
    std::shared_ptr<const agents::Routing> routing;
};

} // namespace paddock::supervisor
