#pragma once

#include "core/features/common/context.h"
#include "core/features/pulls/tracker.h"

namespace paddock::features {

/// Opening a sandbox's pull request, reading it, merging it and cleaning up after it.
void addPullMethods(rpc::Router& router, Context& context, pulls::Tracker& tracker);

} // namespace paddock::features
