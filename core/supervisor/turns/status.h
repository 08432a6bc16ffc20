#pragma once

#include "core/supervisor/sandboxes/sandbox.h"

/// How a sandbox's status follows its turns.
namespace paddock::turns {

void setActivity(supervisor::TaskStatus& task, api::Activity activity, std::int64_t time);
/// `prompt` is masked.
void noteBeginning(supervisor::Sandbox& sandbox, const std::string& prompt, std::int64_t time);
/// Those of the turn that is open.
std::int64_t tokensOfTurn(const supervisor::TaskStatus& task);

/// After a restore, a fork or a crash: makes the status and the conversation those of the sandbox's log.
void followLog(supervisor::Services& services, const supervisor::SandboxPtr& sandbox,
               const std::function<void()>& done);

} // namespace paddock::turns
