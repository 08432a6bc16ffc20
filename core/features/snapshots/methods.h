#pragma once

#include "core/features/common/context.h"

namespace paddock::features {

/// Snapshots and forks. It adds the comparisons too.
void addSnapshotMethods(rpc::Router& router, Context& context);

void addCompareMethods(rpc::Router& router, Context& context);

} // namespace paddock::features
