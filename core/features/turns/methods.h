#pragma once

#include "core/features/common/context.h"

namespace paddock::features {

/// Listing turns, and going back to before one. It adds the next too.
void addTurnMethods(rpc::Router& router, Context& context);
/// A sandbox's name and title, and whether it has been read.
void addTitleMethods(rpc::Router& router, Context& context);

} // namespace paddock::features
