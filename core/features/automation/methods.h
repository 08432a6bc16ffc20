#pragma once

#include "core/features/common/context.h"

namespace paddock::automation {
class Pools;
}
namespace paddock::evaluation {
class Evaluations;
}

/// What programs need to drive sandboxes: files, pools and evaluations.
namespace paddock::features {

void addEvalMethods(rpc::Router& router, Context& context, evaluation::Evaluations& evaluations);
void addFileMethods(rpc::Router& router, Context& context);
void addPoolMethods(rpc::Router& router, Context& context, automation::Pools& pools);

} // namespace paddock::features
