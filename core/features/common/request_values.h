#pragma once

#include "core/api/types/requests.h"
#include "core/features/common/context.h"

/// Requests and grants as clients see them, with secrets masked.
namespace paddock::features {

api::Request requestOf(const Context& context, const approvals::Request& request);
std::vector<api::Request> requestsOf(const Context& context);
std::vector<api::Grant> grantsOf(const Context& context);

} // namespace paddock::features
