#pragma once

#include "core/features/common/context.h"
#include "core/features/record/taping.h"

namespace paddock::api {

void addAuditMethods(rpc::Router& router, Context& context, audit::Taping& taping);

} // namespace paddock::api
