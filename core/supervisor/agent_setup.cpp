#include "core/supervisor/agent_setup.h"

#include "core/agents/furnishing.h"
#include "core/agents/invocation.h"
#include "core/policy/merge.h"
#include "core/secrets/wallet.h"
#include "core/text/bytes.h"
#include "core/text/words.h"

#include <algorithm>

namespace paddock::supervisor {
namespace {

constexpr std::size_t mostLeftOutNamed = 3;

/// The user has chosen to hand in the value itself.
bool isHandedIn(const std::string& name, const policy::Policy::Env& env)
{
    return std::ranges::any_of(env.pass, [&](const auto& passed) { return passed.value == name; }) ||
           std::ranges::any_of(env.set, [&](const auto& set) { return set.value.name == name; }) ||
           std::ranges::any_of(env.fromFile, [&](const auto& read) { return read.value.name == name; });
}

/// As a paddock.toml, so that it gets that file's checks. JSON's strings and lists are TOML too.
std::string policyTextOf(const agents::Profile& profile, const policy::Policy::Env& env)
{
    std::string toml = "[network]\nallow = " + protocol::encode(profile.hosts) +
                       "\ndeny_quietly = " + protocol::encode(profile.quietHosts) +
                       "\npresets = " + protocol::encode(profile.presets) + "\n[env.set]\n";
    for (const auto& [name, value] : profile.env)
        if (!isHandedIn(name, env))
            toml += name + " = " + protocol::encode(value) + '\n';
    for (const auto& key : profile.keys)
        if (!isHandedIn(key.env, env))
            toml += "[[secrets]]\noptional = true\nenv = \"" + key.env + "\"\nfrom = \"env:" + key.env +
                    "\"\nhosts = " + protocol::encode(key.hosts) + '\n';
    return toml;
}

void addLeftOutNotices(const agents::Profile& profile, const agents::Owner& owner,
                       const std::vector<agents::LeftOut>& leftOut, std::vector<std::string>& notices)
{
    // Someone who pays for a subscription should not find out from a bill that a key was used.
    if (!owner.keys.empty() && std::ranges::any_of(leftOut, &agents::LeftOut::isLogin))
        notices.push_back(text::visible(profile.name) + " has your key " + owner.keys.begin()->first +
                          ", and not your login. To sign in inside instead, start without that variable.");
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

Result<> chooseAgentCommand(const Services& services, Spec& spec, const rootfs::Caller& caller, bool idle)
{
    if (!spec.task.empty() && (spec.agent.empty() || idle))
        return fail(Error::Code::Invalid, "a task needs an agent to do it; choose one with --agent");
    if (spec.agent.empty())
        return {};
    const auto profile = TRY(agents::findProfile(services.places.config, spec.agent));
    spec.title = profile.name;
    if (idle)
        return {};
    auto invocation = TRY(agents::invoke(profile, spec.command, caller, std::exchange(spec.task, {})));
    spec.command = std::move(invocation.command);
    spec.resumeCommand = std::move(invocation.resume);
    return {};
}

Result<> addAgentLayer(const Services& services, const Spec& spec, std::vector<policy::Settings>& layers)
{
    if (spec.agent.empty() || spec.agent == agents::shellId)
        return {};
    const auto profile = TRY(agents::findProfile(services.places.config, spec.agent));
    auto layer = TRY(policy::parseSettings(policyTextOf(profile, policy::merge(layers).env),
                                           policy::Layer::Global, "the policy of the agent " + spec.agent));
    layer.layer = policy::Layer::Defaults;
    for (auto& entry : layer.entries)
        entry.origin = {policy::Layer::CommandLine, "agent profile"};
    layers.insert(layers.begin(), std::move(layer));
    return {};
}

Result<> furnishAgentHome(const Services& services, const BootJob& job, const agents::HomeFiles& home,
                          Booted& booted)
{
    if (job.spec.agent.empty())
        return {};
    const auto profile = TRY(agents::findProfile(services.places.config, job.spec.agent));
    agents::Owner owner{job.caller, job.spec.project, {services.places.state, services.places.config}, {}};
    for (const auto& key : profile.keys)
        if (booted.secrets->find(key.env))
            owner.keys[key.env] = booted.secrets->placeholderOf(key.env);
    addLeftOutNotices(profile, owner, agents::furnish(profile, owner, home), booted.notices);
    return {};
}

Result<std::vector<std::string>> commandForTask(const Services& services, const Record& record,
                                                const std::string& task,
                                                const std::vector<std::string>& arguments,
                                                const rootfs::Caller& caller)
{
    if (record.spec.agent.empty())
        return fail(Error::Code::Invalid, "the sandbox \"" + record.spec.name +
                                              "\" has no agent to do a task; make one with --agent");
    const auto profile = TRY(agents::findProfile(services.places.config, record.spec.agent));
    return TRY(agents::invoke(profile, arguments, caller, task, record.conversation)).command;
}

std::vector<std::string> commandToRestart(const Record& record)
{
    if (record.conversation.empty() || record.spec.resumeCommand.empty())
        return record.spec.command;
    return agents::withConversation(record.spec.resumeCommand, record.conversation);
}

} // namespace paddock::supervisor
