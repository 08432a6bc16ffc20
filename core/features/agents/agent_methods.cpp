#include "core/features/agents/methods.h"

#include "core/api/types/policy_proposals.h"
#include "core/base/sys/files.h"
#include "core/features/agents/agent_routing.h"
#include "core/features/agents/home_methods.h"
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
api::AgentProfile describeAgent(Context& context, const agents::Profile& profile, agents::Owner& owner)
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
    describeRouting(context.services, profile, owner, described);
    return described;
}

Result<> listAgents(Context& context, const rpc::CallOf<api::AgentList>& call)
{
    const auto caller = TRY(callerOf(call->context));
    const std::string& config = context.services.places.config;
    const std::string project = workspace::findProject(caller.folder, caller.home()).value_or("");
    std::vector<api::AgentProfile> list;
    for (const auto& id : agents::profileIds(config)) {
        agents::Owner owner{caller, project};
        if (const auto profile = agents::findProfile(config, id))
            list.push_back(describeAgent(context, *profile, owner));
        else
            list.push_back({.id = id, .name = id, .error = profile.error().message()});
    }
    call.reply(list);
    return {};
}

Result<> inspectAgent(Context& context, const rpc::CallOf<api::AgentInspect>& call)
{
    const auto caller = TRY(callerOf(call->context));
    const auto& places = context.services.places;
    const auto profile = TRY(agents::findProfile(places.config, call->agent));
    agents::Owner owner{caller,
                        workspace::findProject(caller.folder, caller.home()).value_or(""),
                        {places.state, places.config},
                        {}};
    const auto described = describeAgent(context, profile, owner);
    context.services.workers.run([=] { return agents::inspect(profile, owner); },
                                 [=](const agents::UserFiles& found) {
                                     api::AgentInspect::Reply reply{described, found.carried};
                                     for (const auto& thing : found.leftOut)
                                         reply.leftOut.push_back({thing.what, thing.why});
                                     call.reply(reply);
                                 });
    return {};
}

Result<> proposePolicy(Context& context, const rpc::CallOf<api::PolicyPropose>& call)
{
    const auto caller = TRY(callerOf(call->context));
    const auto project = TRY(workspace::findProject(caller.folder, caller.home()));
    const std::string& config = context.services.places.config;
    const bool write = call->write;
    std::vector<agents::Profile> candidates;
    if (!call->agent.empty())
        candidates.push_back(TRY(agents::findProfile(config, call->agent)));
    else
        for (const auto& id : agents::profileIds(config))
            if (const auto profile = agents::findProfile(config, id);
                profile && id != agents::shellId && programOf(*profile, caller))
                candidates.push_back(*profile);

    const std::string path = policy::settingsPath(policy::Layer::Repository, config, project);
    const auto work = [=]() -> Result<proposal::Proposal> {
        auto proposed = proposal::propose(project, candidates);
        if (write)
            TRY(proposal::writeNew(path, proposed));
        return proposed;
    };
    context.services.workers.run(work, [=](const Result<proposal::Proposal>& proposed) {
        if (!proposed)
            return call.fail(proposed.error());
        api::PolicyPropose::Reply reply{.file = path, .exists = sys::exists(path), .text = proposed->text()};
        for (const auto& line : proposed->lines)
            reply.lines.push_back({line.key, line.value, line.reason});
        call.reply(reply);
    });
    return {};
}

Result<> suggestProjects(Context& context, const rpc::CallOf<api::ProjectSuggest>& call)
{
    const std::string home = TRY(callerOf(call->context)).home();
    context.services.workers.run([home] { return proposal::findCheckouts(home, 5); },
                                 [call](const std::vector<std::string>& paths) {
                                     std::vector<api::Project> list;
                                     list.reserve(paths.size());
                                     for (const auto& path : paths)
                                         list.push_back(projectOf(path));
                                     call.reply(list);
                                 });
    return {};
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
