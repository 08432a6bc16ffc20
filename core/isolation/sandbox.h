#pragma once

#include "core/launch/messages.h"
#include "core/sys/process.h"

namespace paddock::isolation {

/// Layers to leave out, so that tests can see the self-check notice. No request can set this: it is an
/// argument of the helper's code, and the helper that ships always passes none.
struct Unconfined {
    int sharedNamespaces = 0; ///< CLONE_NEW* flags.
    bool hostRoot = false;
    bool capabilities = false;
    bool newPrivileges = false;
    bool systemCalls = false;
    bool cgroup = false;
};

/// Forks the process that confines itself and becomes init. That process itself reports Started or
/// Failed on `control`. `fds` are those of the request.
Result<sys::Child> startSandbox(launch::Channel& control, const launch::Launch& request,
                                std::vector<sys::UniqueFd> fds, const Unconfined& unconfined);

} // namespace paddock::isolation
