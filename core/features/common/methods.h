#pragma once

#include "core/features/common/context.h"

namespace paddock::features {

void addAgentMethods(rpc::Router& router, Context& context);
void addDaemonMethods(rpc::Router& router, Context& context);
void addDoctorMethods(rpc::Router& router, Context& context);
void addStateMethods(rpc::Router& router, Context& context);
void addSandboxMethods(rpc::Router& router, Context& context);
void addRemovalMethods(rpc::Router& router, Context& context);
void addSessionMethods(rpc::Router& router, Context& context);

inline void addAllMethods(rpc::Router& router, Context& context)
{
    for (const auto add : {addAgentMethods, addDaemonMethods, addDoctorMethods, addStateMethods,
                           addSandboxMethods, addRemovalMethods, addSessionMethods})
        add(router, context);
}

} // namespace paddock::features
