#pragma once

#include "core/network/secrets/run_secrets.h"
#include "core/supervisor/approvals/request_kind.h"

/// What `paddock-ask secret NAME [HOST...]` means. The sandbox has a run.
namespace paddock::interception {

/// The agent cannot learn from the result which variables or keyring entries the user has.
Result<supervisor::Described> describeSecretRequest(const supervisor::Sandbox& sandbox,
                                                    const sys::Caller& caller,
                                                    const std::vector<std::string>& words);
/// The secret that the user was shown. It fails if the policy now says otherwise about that variable.
Result<policy::Secret> grantedSecret(const supervisor::Sandbox& sandbox, const approvals::Grant& grant);
/// The variable that a request's target is about.
std::string variableOf(const std::string& target);

/// What the agent is told: lines for a shell to evaluate.
std::string exportLines(const secrets::RunSecrets& runSecrets, const secrets::Held& held);
std::vector<std::string> secretAbilities(const supervisor::Sandbox& sandbox);

} // namespace paddock::interception
