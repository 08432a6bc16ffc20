#pragma once

#include "core/features/common/context.h"
#include "core/features/mounts/paths.h"

namespace paddock::api {

void addPathMethods(rpc::Router& router, Context& context, permits::Paths& paths);

} // namespace paddock::api
