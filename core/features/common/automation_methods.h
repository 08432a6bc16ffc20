#pragma once

#include "core/features/common/context.h"

/// What programs need to drive sandboxes: whole results.
namespace paddock::features {

/// `sandbox.exec` with `capture`: answers when the command has ended, with its output and how it ended.
Result<> execCaptured(Context& context, const rpc::Call& call, const supervisor::SandboxPtr& sandbox,
                      const std::vector<std::string>& command);

void addDiscoveryMethods(rpc::Router& router);

} // namespace paddock::features
