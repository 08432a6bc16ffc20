#pragma once

#include "core/api/context.h"
#include "core/audit/taping.h"

namespace paddock::api {

void addAuditMethods(rpc::Router& router, Context& context, audit::Taping& taping);

} // namespace paddock::api
