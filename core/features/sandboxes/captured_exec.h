#pragma once

#include "core/api/types/sandbox_methods.h"
#include "core/features/common/context.h"

namespace paddock::features {

/// `sandbox.exec` with `capture`: answers when the command has ended, with its output and how it ended.
Result<> execCaptured(Context& context, const rpc::CallOf<api::SandboxExec>& call,
                      const supervisor::SandboxPtr& sandbox, const std::vector<std::string>& command);

} // namespace paddock::features
