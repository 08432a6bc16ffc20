#pragma once

#include "core/features/common/context.h"

namespace paddock::features {

/// Adds sandbox.send, and follows the terminals of every run from now on.
void addConversationMethods(rpc::Router& router, Context& context);

} // namespace paddock::features
