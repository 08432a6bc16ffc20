#pragma once

#include "core/isolation/helper/network.h"
#include "core/isolation/wire/messages.h"

#include <span>

namespace paddock::isolation {

/// What the steps of one start work on.
struct Setup {
    wire::Channel& control;
    wire::Launch request;
    std::vector<sys::UniqueFd> fds; ///< The request's: init's channel, and then those of the cgroup.

    bool forContainers = false; ///< The helper has the user's subordinate ids.
    bool routesV6 = false;

    // For clone3, which makes the sandbox's first process.
    std::uint64_t cloneFlags = 0;
    int cloneCgroup = 0;
    sys::UniqueFd runnersPids; ///< The PID namespace to clone from, if not the helper's own.

    // For the daemon.
    Endpoints network;
    sys::UniqueFd root;
    sys::UniqueFd proc;
    sys::UniqueFd seccomp;
};

struct Step {
    enum class Phase {
        Ahead,       ///< In the helper, before it has the request.
        BeforeClone, ///< In the helper.
        AfterClone,  ///< In the sandbox's first process.
    };
    Phase phase;
    std::string_view name;
    Result<> (*apply)(Setup&);
};
using Steps = std::span<const Step>;

/// All that is done to isolate a sandbox, in order. The last step becomes init.
Steps setupSteps();

} // namespace paddock::isolation
