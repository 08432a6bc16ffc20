#pragma once

#include "core/policy/model/settings.h"
#include "core/supervisor/sandboxes/sandbox.h"

/// Making a new sandbox from one that exists.
namespace paddock::supervisor {

/// The settings files as they are now, in the form of Spec::settings. Empty if they cannot be kept.
std::string keepSettings(const std::vector<policy::Settings>& layers);
/// The proxy belongs to where the machine is now, and so comes from `today`.
Result<std::vector<policy::Settings>> restoreSettings(const std::string& kept,
                                                      const std::vector<policy::Settings>& today);

/// What `source` was asked to be, with no name, and outside any pool.
SandboxRequest requestLike(const Sandbox& source);

/// For Lifecycle::create(): the base, settings and command that `source` began with. Secrets in the command
/// come from `caller`.
Result<SandboxRequest> requestForRerun(const Sandbox& source, const sys::Caller& caller);

/// For WorkspaceSource::afterFreeze: `work` gets the review of `source`, on its strand, while the new sandbox
/// waits.
std::function<Result<>(const workspace::Workspace&)>
fromReviewOf(loop::Workers& workers, const SandboxPtr& source,
             std::function<Result<>(review::Review&, const workspace::Workspace&)> work);

} // namespace paddock::supervisor
