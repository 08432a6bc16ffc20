#pragma once

#include "core/api/context.h"

namespace paddock::api {

void addHomeMethods(rpc::Router& router, Context& context);

} // namespace paddock::api
