#pragma once

#include "core/features/common/context.h"

namespace paddock::features {

/// docs/api-network.md.
void addNetworkMethods(rpc::Router& router, Context& context);
void addPortMethods(rpc::Router& router, Context& context);

} // namespace paddock::features
