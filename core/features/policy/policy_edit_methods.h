#pragma once

#include "core/features/common/methods.h"

namespace paddock::features {

/// Reading, checking, trying and saving a settings file.
void addPolicyEditMethods(rpc::Router& router, Context& context, supervisor::LivePolicy& live);

} // namespace paddock::features
