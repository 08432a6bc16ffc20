#pragma once

#include "core/features/common/context.h"

namespace paddock::features {

using OnReady = std::function<void(supervisor::SandboxRequest)>;
/// Completes the request, gets its blueprint ready if it has one, and then runs `then`. Meanwhile the caller
/// is told of the progress and can cancel. A failure answers the call.
Result<> withReadyRequest(Context& context, const rpc::Call& call, supervisor::SandboxRequest request,
                          const sys::Caller& caller, OnReady then, bool rebuild = false);

} // namespace paddock::features
