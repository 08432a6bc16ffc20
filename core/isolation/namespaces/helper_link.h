#pragma once

#include "core/base/sys/process.h"
#include "core/isolation/wire/messages.h"

/// The daemon's side of starting a sandbox. Everything here blocks, and belongs on a worker.
namespace paddock::boot {

/// A helper that holds its privilege and waits for a request. Destroying it kills its sandbox.
struct HelperLink {
    sys::Child process; ///< Empty for the system service.
    wire::Channel channel;
    sys::UniqueFd users;  ///< Its user namespace, which the sandbox gets.
    sys::UniqueFd cgroup; ///< The cgroup v2 folder that the system service made, if any.

    static Result<HelperLink> rootless();
    static Result<HelperLink> service();
    /// Rootless where the machine allows it, else the system service where there is one.
    static Result<HelperLink> any();

    /// The helper's next message. One that reports a failure is returned as that failure.
    Result<wire::Message> receive();
};

} // namespace paddock::boot
