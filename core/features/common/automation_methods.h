#pragma once

#include "core/features/common/context.h"

namespace paddock::automation {
class Pools;
}
namespace paddock::evaluation {
class Evaluations;
}

/// What programs need to drive sandboxes: whole results, files and pools.
namespace paddock::features {

/// `sandbox.exec` with `capture`: answers when the command has ended, with its output and how it ended.
Result<> execCaptured(Context& context, const rpc::Call& call, const supervisor::SandboxPtr& sandbox,
                      const std::vector<std::string>& command);

void addDiscoveryMethods(rpc::Router& router);
void addEvalMethods(rpc::Router& router, Context& context, evaluation::Evaluations& evaluations);
void addFileMethods(rpc::Router& router, Context& context);
void addPoolMethods(rpc::Router& router, Context& context, automation::Pools& pools);

} // namespace paddock::features
