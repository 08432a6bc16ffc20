#pragma once

#include "core/policy/layers/layers.h"
#include "core/policy/model/merge.h"
#include "core/supervisor/sandboxes/services.h"
#include "core/supervisor/sandboxes/stored_sandbox.h"

/// What a sandbox may do: its project's policy with the options that it was created with on top.
namespace paddock::supervisor {

/// The options as the topmost layer of settings.
Result<policy::Settings> optionsLayer(const Spec& spec, const Switches& switches = {});
/// Reads the project's settings as they are now, and so is for a worker. Code::Untrusted until the user
/// trusts its file.
Result<std::vector<policy::Settings>> layersFor(const Services& services, const PolicyInputs& inputs,
                                                layers::Unaccepted unaccepted = layers::Unaccepted::Fail);

/// Without the user's answers.
Result<policy::NetworkRules> networkRules(const Spec& spec, const policy::Policy& policy);
/// `limits` with whatever the policy sets in its place.
limits::Limits withPolicy(limits::Limits limits, const Spec& spec, const policy::Policy& policy);
Reach reachOf(const policy::Policy& policy, const policy::NetworkRules& rules);

} // namespace paddock::supervisor
