#pragma once

#include "core/api/types/change.h"
#include "core/api/types/storage.h"
#include "core/features/common/context.h"
#include "core/supervisor/lifecycle/access.h"
#include "core/supervisor/turns/dependencies.h"

/// What the methods that read or change a sandbox's files have in common.
namespace paddock::features {

api::Change changeOf(review::Change change, turns::DependencyWords& words);
std::vector<api::GitWork> gitWorkOf(const std::vector<git_work::Piece>& pieces);
/// The removed sandboxes that can be recovered, the last one removed first.
std::vector<api::RemovedSandbox> setAsideOf(const Context& context,
                                            const supervisor::Retention::Usage& usage);

/// The parameter `context` of a method that needs it only for some of its work.
Result<api::Context> requireContext(const std::optional<api::Context>& context);

} // namespace paddock::features
