#pragma once

#include "core/features/common/context.h"
#include "core/features/record/terminal_recorder.h"

/// What a sandbox has done, and what it is doing now.
namespace paddock::features {

void addAuditMethods(rpc::Router& router, Context& context, audit::TerminalRecorder& terminalRecorder);
void addEventMethods(rpc::Router& router, Context& context);
void addProcessMethods(rpc::Router& router, Context& context);
void addTrafficMethods(rpc::Router& router, Context& context);
void addUsageMethods(rpc::Router& router, Context& context);

} // namespace paddock::features
