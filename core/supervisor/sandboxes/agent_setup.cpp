#include "core/supervisor/sandboxes/agent_setup.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/isolation/rootfs/own_layer.h"
#include "core/network/secrets/run_secrets.h"
#include "core/policy/model/merge.h"
#include "core/setup/agents/home_sync.h"
#include "core/setup/agents/invocation.h"
#include "core/setup/agents/project_files.h"
#include "core/setup/documents/document.h"
#include "core/supervisor/sandboxes/rules.h"
#include "core/supervisor/sandboxes/run.h"
#include "core/supervisor/sandboxes/stored_keys.h"

#include <algorithm>
#include <fnmatch.h>
#include <set>

namespace paddock::supervisor {
namespace {

constexpr std::size_t mostLeftOutNamed = 3;

/// As a paddock.toml, so that it gets that file's checks. JSON's strings and lists are TOML too.
std::string policyTextOf(const agents::Profile& profile, const agents::Routing& routing,
                         const policy::Policy::Env& env)
{
    std::set<std::string> gateways;
    std::set<std::uint16_t> ports;
    for (const auto& gateway : routing.gateways) {
        const policy::Endpoint& endpoint = gateway.endpoint;
        if (endpoint.isLoopback())
            ports.insert(endpoint.port);
        else
            gateways.insert(endpoint.host.withPort(endpoint.port));
    }
    std::string toml = "[network]\nallow = " + text::encodeJson(routing.hosts) +
                       "\nallow_private = " + text::encodeJson(gateways) +
                       "\nhost_ports = " + text::encodeJson(ports) +
                       "\ndeny_quietly = " + text::encodeJson(profile.quietHosts) +
                       "\npresets = " + text::encodeJson(profile.presets) + '\n';
    if (!routing.caFile.empty())
        toml += "ca_file = " + text::encodeJson(routing.caFile) + '\n';
    toml += "[env.set]\n";
    for (const auto& [name, value] : profile.env)
        if (!agents::isHandedIn(name, env))
            toml += name + " = " + text::encodeJson(value) + '\n';
    for (const auto& key : routing.keys)
        if (!agents::isHandedIn(key.env, env))
            toml += "[[secrets]]\nenv = \"" + key.env + "\"\nhosts = " + text::encodeJson(key.hosts) +
                    (key.command.empty() ? "\noptional = true\nfrom = " + text::encodeJson(sourceOf(key))
                                         : "\nfrom = " + text::encodeJson("command:" + key.command)) +
                    '\n';
    return toml;
}

/// Also those that the user's own policy declares, whose hosts still decide where they go.
void markGatewayKeys(std::vector<policy::Settings>& layers, const agents::Routing& routing)
{
    for (auto& layer : layers)
        for (auto& entry : layer.entries) {
            const auto key = std::ranges::find(routing.keys, entry.meaning.identity, &agents::Key::env);
            if (entry.key != "secrets" || key == routing.keys.end())
                continue;
            entry.meaning.apply = [add = entry.meaning.apply, key = *key](policy::Policy& policy,
                                                                          const policy::Origin& origin) {
                add(policy, origin);
                policy.secrets.back().value.gateways = key.gateways;
                policy.secrets.back().value.isAgents = true;
                policy.secrets.back().value.besideLogin = key.besideLogin;
            };
        }
}

/// A folder of Paddock's in the place of such a link would hide the administrator's files.
bool leadsThroughLink(const std::string& path)
{
    for (std::string part = sys::parentPath(path); sys::parentPath(part) != "/"; part = sys::parentPath(part))
        if (sys::readLinkAt(AT_FDCWD, part))
            return true;
    return false;
}

bool hasProfile(const Spec& spec)
{
    return !spec.agent.empty() && spec.agent != agents::shellId;
}

Result<agents::Routed> routeFor(const Services& services, PolicyInputs inputs, const sys::Caller& caller,
                                const std::vector<std::string>& command, layers::Unaccepted unaccepted)
{
    Spec& spec = inputs.spec;
    const auto profile = TRY(agents::findProfile(services.places.config, std::exchange(spec.agent, {})));
    auto policy = policy::merge(TRY(layersFor(services, inputs, unaccepted)));
    return routeWithStoredKeys(services, profile, {caller, spec.project, std::move(policy), command});
}

/// A run keeps the gateways that it began with, so a task that is meant for another would go astray.
Result<> requireSameGateways(const agents::Routing& wanted, const PolicyInputs& running)
{
    for (const auto& gateway : wanted.gateways)
        if (sys::valueOf(running.routing->addresses, gateway.provider) !=
            wanted.addresses.at(gateway.provider))
            return fail(Error::Code::State, "the sandbox \"" + running.spec.name + "\" was not started for " +
                                                gateway.endpoint.origin() + ", which " + gateway.namedBy +
                                                " names; stop it first");
    for (const auto& rule : wanted.projectRules)
        if (std::ranges::count(running.routing->projectRules, rule) == 0)
            return fail(Error::Code::State,
                        "the files of the sandbox \"" + running.spec.name +
                            "\" were not checked for these arguments and settings; stop it first");
    return {};
}

/// The route's, and those that the policy hands in.
sys::Environment variablesForFiles(const BootJob& job)
{
    sys::Environment variables = job.routing->variables;
    for (const auto& [name, value] : policy::valuesOf(job.policy->env.set))
        variables.emplace(name, value);
    for (const auto& pattern : policy::valuesOf(job.policy->env.pass))
        for (const auto& [name, value] : job.caller.environment)
            if (::fnmatch(pattern.c_str(), name.c_str(), 0) == 0)
                variables.emplace(name, value);
    return variables;
}

void addRoutingNotices(const agents::Profile& profile, const agents::Routing& routing,
                       std::vector<std::string>& notices)
{
    std::set<std::string> told;
    for (const auto& gateway : routing.gateways)
        if (told.insert(gateway.endpoint.origin()).second)
            notices.push_back(text::visible(profile.name) + " uses " + gateway.endpoint.origin() +
                              ", following " + gateway.namedBy + '.');
    std::ranges::copy(routing.notices, std::back_inserter(notices));
}

void addLeftOutNotices(const agents::Profile& profile, const agents::Owner& owner,
                       const std::vector<agents::LeftOut>& leftOut, std::vector<std::string>& notices)
{
    // Someone who pays for a subscription should not find out from a bill that a key was used.
    if (!owner.keys.empty() && std::ranges::any_of(leftOut, &agents::LeftOut::isLogin))
        notices.push_back(text::visible(profile.name) + " has your key " + owner.keys.begin()->first +
                          ", and not your login. To sign in inside instead, " +
                          (std::ranges::any_of(owner.routing.keys, &agents::RoutedKey::isStored)
                               ? "remove that key from your secrets."
                               : "start without that variable."));
    std::vector<std::string> names;
    for (const auto& thing : leftOut)
        if (!thing.isLogin)
            names.push_back(text::visible(thing.what));
    if (names.empty())
        return;
    const std::size_t more = names.size() - std::min(names.size(), mostLeftOutNamed);
    names.resize(names.size() - more);
    const auto first = std::ranges::find(leftOut, false, &agents::LeftOut::isLogin);
    notices.push_back("Not carried over: " + text::join(names, ", ") +
                      (names.size() == 1
                           ? ", because " + text::visible(first->why) + '.'
                           : (more > 0 ? " and " + std::to_string(more) + " more" : "") +
                                 ". `paddock agents show " + text::visible(profile.id) + "` says why."));
}

} // namespace

Result<> chooseAgentCommand(const Services& services, SandboxRequest& request, const sys::Caller& caller)
{
    Spec& spec = request.spec;
    const bool idle = request.idle;
    if (!request.task.empty() && (spec.agent.empty() || idle))
        return fail(Error::Code::Invalid, "a task needs an agent to do it; choose one with --agent");
    if (!request.prompt.empty() && !request.task.empty())
        return fail(Error::Code::Invalid,
                    "a task is done unattended, and a prompt is not; give one or the other");
    if (!request.prompt.empty() && (idle || (spec.agent.empty() && spec.command.empty())))
        return fail(Error::Code::Invalid, "a prompt needs an agent to take it; choose one with --agent");
    if (spec.agent.empty())
        return {};
    const auto profile = TRY(agents::findProfile(services.places.config, spec.agent));
    spec.title = profile.name;
    if (idle)
        return {};
    auto invocation = TRY(agents::invoke(profile, spec.command, caller, std::exchange(request.task, {})));
    if (!request.prompt.empty() && invocation.command.front() == profile.command.front() &&
        agents::withoutWork(profile, invocation.command) != invocation.command)
        return fail(Error::Code::Invalid, "the agent's arguments hold a prompt already; give only one");
    spec.command = std::move(invocation.command);
    spec.resumeCommand = std::move(invocation.resume);
    return {};
}

Result<> routeAgentForStart(const Services& services, PolicyInputs& inputs, sys::Caller& caller,
                            const std::vector<std::string>& command, bool isWaking)
{
    if (!hasProfile(inputs.spec))
        return {};
    auto routed = routeFor(services, inputs, caller, command, layers::Unaccepted::Fail);
    if (!routed && !isWaking)
        return fail(routed.error());
    if (routed && isWaking) {
        routed->routing.projectRules.clear();
        std::erase_if(routed->routing.keys,
                      [](const agents::RoutedKey& key) { return !key.command.empty() || key.isStored; });
    }
    inputs.routing = std::make_shared<agents::Routing>(routed ? routed->routing : agents::Routing());
    if (routed)
        for (const auto& [name, value] : routed->keysFromFiles)
            caller.environment[name] = value;
    return {};
}

void addAgentVariables(const Sandbox& sandbox, sys::Environment& environment)
{
    const auto& routing = sandbox.routing();
    if (!routing)
        return;
    agents::Placeholders placeholders;
    for (const auto& key : routing->keys)
        placeholders['{' + key.env + '}'] = sandbox.run()->secrets().placeholderOf(key.env);
    for (const auto& [name, value] : routing->variables)
        environment[name] = agents::filledIn(value, placeholders);
}

Result<> addAgentLayer(const Services& services, const PolicyInputs& inputs,
                       std::vector<policy::Settings>& layers)
{
    const Spec& spec = inputs.spec;
    if (!hasProfile(spec))
        return {};
    const auto profile = TRY(agents::findProfile(services.places.config, spec.agent));
    const agents::Routing routing = inputs.routing ? *inputs.routing : agents::routeToMaker(profile);
    auto layer = TRY(policy::parseSettings(policyTextOf(profile, routing, policy::merge(layers).env),
                                           policy::Layer::Global, "the policy of the agent " + spec.agent));
    layer.layer = policy::Layer::Defaults;
    for (auto& entry : layer.entries)
        entry.origin = {policy::Layer::CommandLine, "agent profile"};
    layers.insert(layers.begin(), std::move(layer));
    markGatewayKeys(layers, routing);
    return {};
}

Result<> addAgentSystemFiles(const Services& services, const BootJob& job, const rootfs::Request& root)
{
    if (!hasProfile(job.spec) || !job.routing)
        return {};
    const auto profile = TRY(agents::findProfile(services.places.config, job.spec.agent));
    const sys::Environment variables = variablesForFiles(job);
    for (const auto& [path, content] : profile.files) {
        if (!path.starts_with("/etc/") || leadsThroughLink(path))
            continue;
        const std::string file = rootfs::ownLayer(root) + path;
        TRY(sys::makeFolders(sys::parentPath(file), 0755));
        TRY(sys::writeFileAt(AT_FDCWD, file, agents::withVariables(content, variables)));
    }
    return {};
}

Result<> syncAgentHome(const Services& services, const BootJob& job, const agents::HomeFiles& home,
                       Booted& booted)
{
    if (job.spec.agent.empty())
        return {};
    const auto profile = TRY(agents::findProfile(services.places.config, job.spec.agent));
    agents::Owner owner{job.caller, job.spec.project, {services.places.state, services.places.config}, {}};
    if (job.routing) {
        owner.routing = *job.routing;
        owner.routing.variables = variablesForFiles(job);
    }
    TRY(agents::checkProjectFiles(owner.routing.projectRules, TRY(booted.backend->openFiles()).get(),
                                  job.spec.project, sys::joinPath(job.spec.project, job.spec.folder)));
    for (const auto& key : owner.routing.keys)
        if (booted.secrets->find(key.env))
            owner.keys[key.env] = booted.secrets->placeholderOf(key.env);
    addRoutingNotices(profile, owner.routing, booted.notices);
    addLeftOutNotices(profile, owner, TRY(agents::syncHome(profile, owner, home)), booted.notices);
    return {};
}

Result<std::vector<std::string>> commandForTask(const Services& services, const PolicyInputs& inputs,
                                                const StoredSandbox& stored, const std::string& task,
                                                const std::vector<std::string>& arguments,
                                                const sys::Caller& caller)
{
    if (stored.spec.agent.empty())
        return fail(Error::Code::Invalid, "the sandbox \"" + stored.spec.name +
                                              "\" has no agent to do a task; make one with --agent");
    const auto profile = TRY(agents::findProfile(services.places.config, stored.spec.agent));
    auto command = TRY(agents::invoke(profile, arguments, caller, task, stored.conversation)).command;
    if (inputs.routing && stored.state != State::Stopped && stored.state != State::Interrupted) {
        const auto wanted =
            TRY(routeFor(services, inputs, caller, command, layers::Unaccepted::UseLastTrusted));
        TRY(requireSameGateways(wanted.routing, inputs));
    }
    return command;
}

std::optional<agents::Profile> profileOfProgram(const Services& services, const Spec& spec,
                                                const std::string& program)
{
    if (!hasProfile(spec))
        return std::nullopt;
    auto profile = agents::findProfile(services.places.config, spec.agent);
    if (!profile || sys::baseName(profile->command.front()) != sys::baseName(program))
        return std::nullopt;
    return std::move(*profile);
}

Result<> adaptToAgent(const Services& services, const StoredSandbox& stored, CommandRequest& request)
{
    auto& command = request.argv;
    auto& options = request.options;
    const auto profile =
        command.empty() ? std::nullopt : profileOfProgram(services, stored.spec, command.front());
    if (!profile)
        return {};
    const bool resumes = !stored.conversation.empty() && !stored.spec.resumeCommand.empty();
    // Its first turn was taken back, and is not to be done again unasked.
    const bool isRewound = request.main && stored.task.turns == 0 && !stored.task.firstPrompt.empty();
    if (!resumes && (isRewound || !options.prompt.empty()))
        command = agents::withoutWork(*profile, std::move(command));
    options.unattended = agents::isTask(*profile, command);
    if (options.prompt.empty())
        return {};
    if (!options.terminal)
        return fail(Error::Code::Invalid,
                    "an agent that starts with a prompt needs a terminal; add --detach, or give it a --task");
    options.promptIsArgument = agents::addPrompt(*profile, command, options.prompt, resumes);
    return {};
}

std::vector<std::string> commandToRestart(const StoredSandbox& stored)
{
    if (stored.conversation.empty() || stored.spec.resumeCommand.empty())
        return stored.spec.command;
    return agents::withConversation(stored.spec.resumeCommand, stored.conversation);
}

} // namespace paddock::supervisor
