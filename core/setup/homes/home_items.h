#pragma once

#include "core/api/types/home.h"
#include "core/setup/homes/changes.h"

/// Showing what a sandbox has put into its home, and passing it on to the project's later sandboxes.
namespace paddock::homes {

/// Halts the sandbox until the result has gone.
using Pause = std::function<Result<std::shared_ptr<void>>()>;

/// These take a workspace's folder. Without paths, they take everything. A path is as OwnHome::resolve()
/// takes it; one that the sandbox's home does not have is Code::NotFound.
Result<api::HomeListing> listHome(const std::string& folder, const std::vector<std::string>& paths,
                                  tree::LockedFiles* locked);
/// Keeps all of it or nothing, and lists what it kept. A version that is no longer right is Code::Conflict.
Result<api::HomeListing> keepHome(const std::string& folder, const std::vector<api::HomeChoice>& choices,
                                  tree::LockedFiles* locked, const Pause& pause);
/// Keeps what it added to the caches.
Result<> keepCaches(const std::string& folder, tree::LockedFiles* locked, const Pause& pause);

} // namespace paddock::homes
