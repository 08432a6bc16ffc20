#include "core/features/agents/methods.h"

#include "core/api/types/policy_proposals.h"
#include "core/base/sys/files.h"
#include "core/features/agents/agent_routing.h"
#include "core/features/agents/home_methods.h"
#include "core/features/common/off_loop.h"
#include "core/features/common/values.h"
#include "core/files/workspace/project.h"
#include "core/policy/model/settings.h"
#include "core/setup/agents/home_sync.h"
#include "core/setup/agents/projects.h"
#include "core/setup/agents/proposal.h"

namespace paddock::features {
namespace {

std::optional<std::string> programOf(const agents::Profile& profile, const sys::Caller& caller)
{
    return profile.command.empty() ? caller.shell()
                                   : sys::findProgram(profile.command.front(), caller.searchPath());
}

/// Gives `owner` the routing that a start would have.
api::AgentProfile describeAgent(const supervisor::Services& services, const agents::Profile& profile,
                                agents::Owner& owner)
{
    const auto program = programOf(profile, owner.caller);
    api::AgentProfile described{.id = profile.id,
                                .name = profile.name,
                                .command = profile.command.empty() ? agents::Words{owner.caller.shell()}
                                                                   : profile.command,
                                .flags = profile.flags,
                                .installed = program.has_value(),
                                .program = program.value_or(""),
                                .install = profile.install.steps,
                                .quietHosts = profile.quietHosts,
                                .presets = profile.presets,
                                .tasks = !profile.ways.task.empty(),
                                .tried = profile.tried,
                                .file = profile.file};
    describeRouting(services, profile, owner, described);
    return described;
}

std::vector<api::AgentProfile> agentsFor(const supervisor::Services& services, const sys::Caller& caller)
{
    const std::string& config = services.places.config;
    const std::string project = workspace::findProject(caller.folder, caller.home()).value_or("");
    std::vector<api::AgentProfile> list;
    for (const auto& id : agents::profileIds(config)) {
        agents::Owner owner{caller, project};
        if (const auto profile = agents::findProfile(config, id))
            list.push_back(describeAgent(services, *profile, owner));
        else
            list.push_back({.id = id, .name = id, .error = profile.error().message()});
    }
    return list;
}

Result<> listAgents(Context& context, const rpc::CallOf<api::AgentList>& call)
{
    const auto caller = TRY(callerOf(call->context));
    return answerOffLoop(context, call, std::bind_front(agentsFor, std::cref(context.services), caller));
}

Result<api::AgentInspect::Reply> inspectionOfAgent(const supervisor::Services& services,
                                                   const api::AgentInspect& asked)
{
    const auto caller = TRY(callerOf(asked.context));
    const auto& places = services.places;
    const auto profile = TRY(agents::findProfile(places.config, asked.agent));
    agents::Owner owner{caller,
                        workspace::findProject(caller.folder, caller.home()).value_or(""),
                        {places.state, places.config},
                        {}};
    const auto described = describeAgent(services, profile, owner);
    const auto found = agents::inspect(profile, owner);
    api::AgentInspect::Reply reply{described, found.carried};
    for (const auto& thing : found.leftOut)
        reply.leftOut.push_back({thing.what, thing.why});
    return reply;
}

Result<> inspectAgent(Context& context, const rpc::CallOf<api::AgentInspect>& call)
{
    return answerOffLoop(context, call,
                         std::bind_front(inspectionOfAgent, std::cref(context.services), *call));
}

Result<api::PolicyPropose::Reply> proposalFor(const std::string& config, const api::PolicyPropose& asked)
{
    const auto caller = TRY(callerOf(asked.context));
    const auto project = TRY(findProjectOf(asked.context));
    std::vector<agents::Profile> candidates;
    if (!asked.agent.empty())
        candidates.push_back(TRY(agents::findProfile(config, asked.agent)));
    else
        for (const auto& id : agents::profileIds(config))
            if (const auto profile = agents::findProfile(config, id);
                profile && id != agents::shellId && programOf(*profile, caller))
                candidates.push_back(*profile);

    const std::string path = policy::settingsPath(policy::Layer::Repository, config, project);
    const auto proposed = proposal::propose(project, candidates);
    if (asked.write)
        TRY(proposal::writeNew(path, proposed));
    api::PolicyPropose::Reply reply{.file = path, .exists = sys::exists(path), .text = proposed.text()};
    for (const auto& line : proposed.lines)
        reply.lines.push_back({line.key, line.value, line.reason});
    return reply;
}

Result<> proposePolicy(Context& context, const rpc::CallOf<api::PolicyPropose>& call)
{
    return answerOffLoop(context, call, std::bind_front(proposalFor, context.services.places.config, *call));
}

Result<> suggestProjects(Context& context, const rpc::CallOf<api::ProjectSuggest>& call)
{
    const std::string home = TRY(callerOf(call->context)).home();
    return answerOffLoop(context, call, [home] {
        std::vector<api::Project> list;
        std::ranges::transform(proposal::findCheckouts(home, 5), std::back_inserter(list), projectOf);
        return list;
    });
}

} // namespace

void addAgentMethods(rpc::Router& router, Context& context)
{
    router.add(listAgents, context);
    router.add(inspectAgent, context);
    addHomeMethods(router, context);
    router.add(suggestProjects, context);
    router.add(proposePolicy, context);
}

} // namespace paddock::features
