#include "core/supervisor/sandboxes/rules.h"

#include "core/policy/layers/layers.h"
#include "core/policy/model/key_readers.h"
#include "core/supervisor/sandboxes/agent_setup.h"
#include "core/supervisor/sandboxes/blueprints.h"
#include "core/supervisor/sandboxes/rerun.h"

namespace paddock::supervisor {
namespace {

bool liftsLimit(const Spec& spec, const std::string& name)
{
    return (name == "time" || name == "tokens") && spec.limits.contains(name) &&
           spec.limits.at(name) == "none";
}

} // namespace

Result<policy::Settings> optionsLayer(const Spec& spec, const Switches& switches)
{
    policy::Settings options;
    for (const auto& host : spec.allow)
        TRY(options.add("network.allow", host, "--allow"));
    for (const auto& host : spec.allowPrivate)
        TRY(options.add("network.allow_private", host, "--allow-private"));
    for (const auto& volume : spec.volumes) {
        auto meaning = TRY(policy::readVolumeOption(volume));
        options.entries.push_back({"files.volumes", std::move(meaning), {options.layer, "--volume"}});
    }
    if (spec.containers)
        TRY(options.add("system.containers", "true", "--containers"));
    for (const auto& pattern : switches.readOnly)
        TRY(options.add("files.read_only", pattern, "protect"));
    for (const auto& [name, value] : spec.limits)
        if (!liftsLimit(spec, name))
            TRY(options.add("limits." + name, value, name == "time" ? "--timeout" : "--" + name));
    return options;
}

Result<std::vector<policy::Settings>> layersFor(const Services& services, const PolicyInputs& inputs,
                                                layers::Unaccepted unaccepted)
{
    const Spec& spec = inputs.spec;
    auto options = TRY(optionsLayer(spec, inputs.switches));
    // The demo and the self-check have to go the same way for everyone.
    if (spec.demo || inputs.switches.selfCheck)
        return std::vector{std::move(options)};
    const auto reader = TRY(services.borrowReader());
    auto layers =
        TRY(layers::loadLayers(*reader, services.places.config, spec.project,
                               spec.settingsAreFixed ? layers::Unaccepted::UseLastTrusted : unaccepted));
    if (spec.settingsAreFixed)
        layers = TRY(restoreSettings(spec.settings, layers));
    TRY(addBlueprintLayers(services, spec, layers));
    layers.push_back(std::move(options));
    TRY(addAgentLayer(services, inputs, layers));
    return layers;
}

Result<policy::NetworkRules> networkRules(const Spec& spec, const policy::Policy& policy)
{
    auto rules = policy.network.rules();
    if (!spec.ask && rules.byDefault == policy::NetworkDefault::Ask)
        rules.byDefault = policy::NetworkDefault::Deny;
    return rules;
}

limits::Limits withPolicy(limits::Limits limits, const Spec& spec, const policy::Policy& policy)
{
    const auto take = [](auto& limit, const auto& setting) {
        if (setting)
            limit = setting->value;
    };
    take(limits.memory, policy.limits.memory);
    take(limits.cpus, policy.limits.cpus);
    take(limits.processes, policy.limits.processes);
    take(limits.disk, policy.limits.disk);
    take(limits.time, policy.limits.time);
    take(limits.tokens, policy.limits.tokens);
    if (liftsLimit(spec, "time"))
        limits.time.reset();
    if (liftsLimit(spec, "tokens"))
        limits.tokens.reset();
    return limits;
}

Reach reachOf(const policy::Policy& policy, const policy::NetworkRules& rules)
{
    constexpr std::array modes{api::WorkspaceMode::Copy, api::WorkspaceMode::ReadOnly,
                               api::WorkspaceMode::Empty};
    Reach reach{.workspace = modes.at(static_cast<std::size_t>(policy.files.workspace.value)),
                .otherHosts = api::named<api::NetworkDefault>(nameOf(rules.byDefault)).value(),
                .devices = policy::valuesOf(policy.files.devices),
                .nestedNamespaces = policy.system.nestedNamespaces.value,
                .containers = policy.system.containers.value};
    for (const auto* list : {&rules.allow, &rules.allowPrivate})
        for (const auto& rule : *list)
            if (std::ranges::count(reach.hosts, rule.text()) == 0)
                reach.hosts.push_back(rule.text());
    for (const auto& [rule, origin] : policy.network.http)
        if (rule.action == policy::HttpRule::Action::Allow &&
            std::ranges::count(reach.hosts, rule.host.text()) == 0)
            reach.hosts.push_back(rule.host.text());
    for (const auto& mount : policy.files.mounts)
        reach.mounts.push_back(mount.value.source);
    for (const auto& volume : policy.files.volumes)
        reach.volumes.push_back(volume.value.name);
    return reach;
}

} // namespace paddock::supervisor
