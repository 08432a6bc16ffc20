#pragma once

#include "core/features/common/context.h"

namespace paddock::features {

/// Disk use and its clean-up. It adds the volumes too.
void addStorageMethods(rpc::Router& router, Context& context);

void addVolumeMethods(rpc::Router& router, Context& context);

} // namespace paddock::features
