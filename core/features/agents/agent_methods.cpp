#include "core/features/common/methods.h"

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

#include <nlohmann/json.hpp>

namespace paddock::features {
namespace {

std::optional<std::string> programOf(const agents::Profile& profile, const sys::Caller& caller)
{
    return profile.command.empty() ? caller.shell()
                                   : sys::findProgram(profile.command.front(), caller.searchPath());
}

Json profileJson(const agents::Profile& profile, const sys::Caller& caller)
{
    Json keys = Json::array();
    for (const auto& key : profile.keys)
        keys.push_back({{"env", key.env}, {"hosts", key.hosts}, {"set", !caller.variable(key.env).empty()}});
    const auto program = programOf(profile, caller);
    return {{"id", profile.id},
            {"name", profile.name},
            {"command", profile.command.empty() ? agents::Words{caller.shell()} : profile.command},
            {"flags", profile.flags},
            {"hosts", profile.hosts},
            {"quiet_hosts", profile.quietHosts},
            {"presets", profile.presets},
            {"keys", keys},
            {"installed", program.has_value()},
            {"program", text::textOrNull(program.value_or(""))},
            {"install", profile.install.steps},
            {"tasks", !profile.ways.task.empty()},
            {"tried", text::textOrNull(profile.tried)},
            {"file", text::textOrNull(profile.file)},
            {"gateways", Json::array()},
            {"notices", Json::array()},
            {"refusal", nullptr},
            {"error", nullptr}};
}

Result<> listAgents(Context& context, const rpc::Call& call)
{
    const auto caller = TRY(callerOf(call));
    const std::string& config = context.services.places.config;
    const std::string project = workspace::findProject(caller.folder, caller.home()).value_or("");
    Json list = Json::array();
    for (const auto& id : agents::profileIds(config)) {
        const auto profile = agents::findProfile(config, id);
        list.push_back(profileJson(profile.value_or(agents::Profile{.id = id, .name = id}), caller));
        agents::Owner owner{caller, project};
        if (profile)
            list.back().update(routingJson(context.services, *profile, owner));
        else
            list.back().update({{"command", Json::array()},
                                {"installed", false},
                                {"program", nullptr},
                                {"error", profile.error().message()}});
    }
    call.reply(std::move(list));
    return {};
}

Result<> inspectAgent(Context& context, const rpc::Call& call)
{
    const auto caller = TRY(callerOf(call));
    const auto& places = context.services.places;
    const auto profile = TRY(agents::findProfile(places.config, TRY(call.params().text("agent"))));
    agents::Owner owner{caller,
                        workspace::findProject(caller.folder, caller.home()).value_or(""),
                        {places.state, places.config},
                        {}};
    const Json routing = routingJson(context.services, profile, owner);
    context.services.workers.run([=] { return agents::inspect(profile, owner); },
                                 [=](const agents::UserFiles& found) {
                                     Json answer = profileJson(profile, caller);
                                     answer.update(routing);
                                     answer["carried"] = found.carried;
                                     answer["left_out"] = Json::array();
                                     for (const auto& thing : found.leftOut)
                                         answer["left_out"].push_back(
                                             {{"what", thing.what}, {"why", thing.why}});
                                     call.reply(std::move(answer));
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
    router.add("agent.list", "context", std::bind_front(listAgents, std::ref(context)));
    router.add("agent.inspect", "context agent", std::bind_front(inspectAgent, std::ref(context)));
    addHomeMethods(router, context);
    router.add(suggestProjects, context);
    router.add(proposePolicy, context);
}

} // namespace paddock::features
