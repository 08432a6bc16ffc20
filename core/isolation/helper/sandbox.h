#pragma once

#include "core/base/sys/process.h"
#include "core/isolation/helper/capture.h"
#include "core/isolation/wire/messages.h"

#include <linux/filter.h>

namespace paddock::isolation {

/// Layers to leave out, so that tests can see the self-check notice. No request can set this: it is an
/// argument of the helper's code, and the helper that ships always passes none.
struct Unconfined {
    int sharedNamespaces = 0; ///< CLONE_NEW* flags.
    bool descriptors = false;
    bool capabilities = false;
    bool newPrivileges = false;
    bool cgroup = false;
    /// Stands in for the filter.
    std::span<const sock_filter> systemCalls;
    /// Keeps the host's root, as a shared mount namespace must. It returns the sandbox's own /proc for the
    /// daemon, whose watchdog ends what it finds there.
    Result<sys::UniqueFd> (*hostRoot)() = nullptr;
    /// Stands in for the capture, which a shared network namespace cannot have.
    Result<netns::Endpoints> (*network)() = nullptr;
    void (*changeMounts)(std::vector<wire::Mount>&) = nullptr;
};

/// Forks the process that confines itself and becomes init. That process itself reports Started or
/// Failed on `control`. `fds` are those of the request.
Result<sys::Child> startSandbox(wire::Channel& control, const wire::Launch& request,
                                std::vector<sys::UniqueFd> fds, const Unconfined& unconfined);

} // namespace paddock::isolation
