#pragma once

#include "core/features/common/context.h"

namespace paddock::automation {
class Pools;
}
namespace paddock::evaluation {
class Attempts;
class Evaluations;
} // namespace paddock::evaluation

/// What programs need to drive sandboxes: files, pools, evaluations and attempts.
namespace paddock::features {

void addAttemptMethods(rpc::Router& router, Context& context, evaluation::Attempts& attempts);
void addEvalMethods(rpc::Router& router, Context& context, evaluation::Evaluations& evaluations);
void addFileMethods(rpc::Router& router, Context& context);
void addPoolMethods(rpc::Router& router, Context& context, automation::Pools& pools);

} // namespace paddock::features
