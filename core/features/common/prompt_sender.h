#pragma once

#include "core/api/types/tasks.h"
#include "core/features/common/context.h"

namespace paddock::features {

/// Does what `sandbox.send` does, for any call. It leaves the call unanswered, and runs `done` unless it
/// returns an error.
using PromptSender = std::function<Result<>(const rpc::Call&, const api::SandboxSend&, loop::Done<> done)>;

} // namespace paddock::features
