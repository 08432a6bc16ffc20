#pragma once

#include "core/features/common/context.h"

namespace paddock::api {

void addHomeMethods(rpc::Router& router, Context& context);

} // namespace paddock::api
