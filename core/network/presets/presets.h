#pragma once

#include "core/base/sys/caller.h"
#include "core/policy/model/host_rule.h"

/// Named sets of hosts, from resources/presets/.
namespace paddock::presets {

struct PresetHost {
    policy::HostRule rule;
    /// The variable, file or command of the user's that names it. Empty if the preset itself does.
    std::string from;
};

struct Preset {
    std::string name;
    std::string summary;
    std::vector<PresetHost> hosts;
    std::vector<std::string> notices;
};

std::vector<std::string> presetNames();

/// One of presetNames(), with the hosts that the caller's own tool settings give it now. Nothing within
/// `project` is read or run. It may run a tool, once for each change of its settings, so call it on a worker.
Preset resolvePreset(const std::string& name, const sys::Caller& caller, const std::string& project);

} // namespace paddock::presets
