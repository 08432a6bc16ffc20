#pragma once

#include "core/features/common/context.h"

namespace paddock::features {

void addDaemonMethods(rpc::Router& router, Context& context);
void addDiscoveryMethods(rpc::Router& router);
void addRemovalMethods(rpc::Router& router, Context& context);
void addSandboxMethods(rpc::Router& router, Context& context);
void addSessionMethods(rpc::Router& router, Context& context);
void addStateMethods(rpc::Router& router, Context& context);

} // namespace paddock::features
