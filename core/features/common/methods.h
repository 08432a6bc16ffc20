#pragma once

#include "core/features/common/context.h"

namespace paddock::features {

void addRemovalMethods(rpc::Router& router, Context& context);

} // namespace paddock::features
