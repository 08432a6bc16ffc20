#pragma once

#include "core/features/common/context.h"

namespace paddock::features {

/// Reading a review. It adds the rest of this folder too.
void addReviewMethods(rpc::Router& router, Context& context);

void addExportMethods(rpc::Router& router, Context& context);
void addInboundMethods(rpc::Router& router, Context& context);
void addOriginMethods(rpc::Router& router, Context& context);
void addRevealMethods(rpc::Router& router, Context& context);

} // namespace paddock::features
