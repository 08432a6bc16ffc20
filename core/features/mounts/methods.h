#pragma once

#include "core/features/common/context.h"
#include "core/features/mounts/paths.h"

namespace paddock::features {

void addPathMethods(rpc::Router& router, Context& context, mounts::Paths& paths);

} // namespace paddock::features
