#pragma once

#include "core/api/context.h"
#include "core/permits/paths.h"

namespace paddock::api {

void addPathMethods(rpc::Router& router, Context& context, permits::Paths& paths);

} // namespace paddock::api
