#pragma once

#include "core/isolation/wire/messages.h"

namespace paddock::isolation {

/// Builds a root from nothing out of the request's mounts, in this process's new mount namespace, and returns
/// it. The machine's files stay reachable until enterRoot().
Result<sys::UniqueFd> buildRoot(const wire::Launch& request);

/// Makes it the root, and detaches the machine's.
Result<> enterRoot(int root);

/// These change the mounts of a running sandbox, whose init has the pidfd `init`. They leave the process in
/// that sandbox's mount namespace, so they are for a child that then ends.
Result<sys::UniqueFd> attachLive(const wire::Attach& request, int init);
Result<> detachLive(int mount, int init);

} // namespace paddock::isolation
