#pragma once

#include "core/base/sys/caller.h"
#include "core/files/remotes/remotes.h"
#include "core/supervisor/sandboxes/spec.h"

namespace paddock::supervisor {

/// The remotes that the user's git may fetch from for a sandbox. `state` is Paddock's folder. It blocks.
/// One with an empty workspace must get none, since they would hand it the project.
std::vector<remotes::Remote> remotesOfSandbox(const std::string& state, const Spec& spec,
                                              const sys::Caller& caller);

} // namespace paddock::supervisor
