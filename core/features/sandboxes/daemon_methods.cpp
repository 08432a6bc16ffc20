#include "core/features/common/values.h"

#include "core/api/types/protocol.h"
#include "core/api/types/release.h"
#include "core/base/sys/files.h"
#include "core/files/workspace/project.h"

#include <nlohmann/json.hpp>
#include <unistd.h>

namespace paddock::features {
namespace {

Json hostStatusJson(const Result<supervisor::MachineFacts>& facts)
{
    if (!facts)
        return {{"ok", false},
                {"summary", facts.error().message()},
                {"approximate", Json::array()},
                {"privilege", nullptr}};
    std::vector<std::string> approximate;
    for (const auto kind : facts->approximate)
        approximate.emplace_back(nameOf(kind));
    return {{"ok", true},
            {"summary", approximate.size() > 1
                            ? "Files, network and processes are enforced; limits are approximate"
                            : "Files, network, processes and limits are enforced"},
            {"approximate", approximate},
            {"privilege", facts->throughService ? "service" : "rootless"}};
}

/// By an upgrade or a new build, which may well have the same version.
bool programWasReplaced()
{
    return sys::readLinkAt(AT_FDCWD, "/proc/self/exe").value_or("").ends_with(" (deleted)");
}

} // namespace

void addDaemonMethods(rpc::Router& router, Context& context)
{
    router.add("daemon.status", "", [&](const rpc::Call& call) -> Result<> {
        const auto running = std::ranges::count_if(
            context.registry.sandboxes(), [](const auto& sandbox) { return sandbox->run != nullptr; });
        call.reply({{"pid", ::getpid()},
                    {"version", api::release()},
                    {"replaced", programWasReplaced()},
                    {"api", api::apiVersion},
                    {"running", running},
                    {"state", context.services.places.state}});
        return {};
    });
    router.add("daemon.stop", "", [&](const rpc::Call& call) -> Result<> {
        context.shutDown([call] { call.finish({}); });
        return {};
    });
    router.add("host.status", "", [&](const rpc::Call& call) -> Result<> {
        context.services.workers.run(
            [&] { return supervisor::probeHost(context.services); },
            [call](const Result<supervisor::MachineFacts>& facts) { call.reply(hostStatusJson(facts)); });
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
}

} // namespace paddock::features
