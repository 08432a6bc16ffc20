#include "core/api/values.h"

#include "core/agents/profiles.h"
#include "core/sys/files.h"
#include "core/workspace/project.h"

#include <nlohmann/json.hpp>
#include <unistd.h>

namespace paddock::api {
namespace {

/// Applies every layer to an empty project, and throws the result away.
Result<> tryEmptySandbox(supervisor::Services& services)
{
    boot::Request request{.root = {.caller = {.environment = {{"HOME", "/home/probe"}}}, .project = "/", .scratch = services.newScratch(), .lastingHome = false}};
    const std::string layers = request.root.scratch + "/layers";
    request.root.workspace = {launch::Mount::Type::Overlay, "/probe", {layers + "/lower"}, layers + "/upper", layers + "/work", "volatile"};
    auto helper = TRY(boot::HelperLink::any());
    for (const char* layer : {"/lower", "/upper", "/work"})
        TRY(sys::makeFolders(layers + layer));
    TRY(boot::Instance::start(std::move(helper), services.planner, request));
    return {};
}

Result<> listAgents(const rpc::Call& call)
{
    const auto caller = TRY(callerOf(call));
    Json list = Json::array();
    for (const auto& profile : agents::profiles())
        list.push_back({{"id", profile.id},
                        {"name", profile.name},
                        {"command", profile.command},
                        {"hosts", profile.hosts},
                        {"installed", sys::findProgram(profile.command.front(), caller.searchPath()).has_value()}});
    call.reply(std::move(list));
    return {};
}

} // namespace

void addDaemonMethods(rpc::Router& router, Context& context)
{
    router.add("daemon.status", "", [&](const rpc::Call& call) -> Result<> {
        const auto running = std::ranges::count_if(context.registry.sandboxes(), [](const auto& sandbox) { return sandbox->run != nullptr; });
        call.reply({{"pid", ::getpid()},
                    {"version", PADDOCK_VERSION},
                    {"api", protocol::apiVersion},
                    {"running", running},
                    {"state", context.services.places.state}});
        return {};
    });
    router.add("daemon.stop", "", [&](const rpc::Call& call) -> Result<> {
        context.shutDown([call] { call.finish({}); });
        return {};
    });
    router.add("host.status", "", [&](const rpc::Call& call) -> Result<> {
        context.services.workers.run([&] { return tryEmptySandbox(context.services); }, [call](const Result<>& tried) {
            call.reply({{"ok", tried.has_value()},
                        {"summary", tried ? "Files, network and processes are isolated" : tried.error().message()}});
        });
        return {};
    });
    router.add("project.open", "context", [&](const rpc::Call& call) -> Result<> {
        const auto caller = TRY(callerOf(call));
        const auto project = TRY(workspace::findProject(caller.folder, caller.home()));
        context.registry.rememberProject(project);
        call.reply(projectJson(project));
        return {};
    });
    router.add("project.forget", "path", [&](const rpc::Call& call) -> Result<> {
        call.finish(context.registry.forgetProject(TRY(call.params().text("path"))));
        return {};
    });
    router.add("agent.list", "context", listAgents);
}

} // namespace paddock::api
