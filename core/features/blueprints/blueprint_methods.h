#pragma once

#include "core/features/common/context.h"

namespace paddock::features {

/// Gets the spec's blueprint ready, if it has one, and then runs `then`. Meanwhile the caller is told of the
/// progress and can cancel. A failure answers the call.
void withBlueprint(Context& context, const rpc::Call& call, supervisor::Spec spec, const sys::Caller& caller,
                   std::function<void(supervisor::Spec)> then, bool rebuild = false);

} // namespace paddock::features
