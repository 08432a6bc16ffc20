#pragma once

#include "core/features/common/context.h"

namespace paddock::features {

/// `policy.reveal`: brings hidden files into a sandbox, and into every later one of its project.
Result<> revealFiles(Context& context, const rpc::Call& call);

} // namespace paddock::features
