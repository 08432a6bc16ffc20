#pragma once

#include "core/api/types/context.h"
#include "core/api/types/sandbox.h"
#include "core/features/common/context.h"

/// The objects that several subjects of the API share.
namespace paddock::features {

/// The parameter `context`.
Result<sys::Caller> callerOf(const api::Context& context);

api::Project projectOf(const std::string& path);
api::Sandbox sandboxOf(const supervisor::Sandbox& sandbox);

std::vector<api::Project> projectsOf(const Context& context);
std::vector<api::Sandbox> sandboxesOf(const Context& context);

} // namespace paddock::features
