#pragma once

#include "core/features/common/context.h"
#include "core/features/record/terminal_recorder.h"

namespace paddock::features {

void addAuditMethods(rpc::Router& router, Context& context, audit::TerminalRecorder& terminalRecorder);

} // namespace paddock::features
