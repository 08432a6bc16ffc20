#pragma once

#include "core/features/common/context.h"

namespace paddock::supervisor {
class LivePolicy;
}

/// What sandboxes may do: the policy, and the user's decisions on top of it.
namespace paddock::features {

void addImportMethods(rpc::Router& router, Context& context);
void addLimitMethods(rpc::Router& router, Context& context);
void addNetworkMethods(rpc::Router& router, Context& context);
void addPolicyMethods(rpc::Router& router, Context& context, supervisor::LivePolicy& live);
/// Reading, checking, trying and saving a policy file.
void addPolicyEditMethods(rpc::Router& router, Context& context, supervisor::LivePolicy& live);
void addRequestMethods(rpc::Router& router, Context& context);
void addSecretMethods(rpc::Router& router, Context& context);

} // namespace paddock::features
