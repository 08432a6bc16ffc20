#include "core/features/sandboxes/methods.h"

#include "core/api/types/daemon.h"
#include "core/api/types/protocol.h"
#include "core/api/types/release.h"
#include "core/base/loop/unfinished.h"
#include "core/base/sys/files.h"
#include "core/base/sys/runner_protocol.h"
#include "core/features/common/off_loop.h"
#include "core/features/common/values.h"

#include <unistd.h>

namespace paddock::features {
namespace {

api::MachineStatus machineStatusOf(const Result<supervisor::MachineFacts>& facts)
{
    if (!facts)
        return {.summary = facts.error().message()};
    api::MachineStatus status{
        .ok = true,
        .summary = facts->approximate.size() > 1
                       ? "Files, network and processes are enforced; limits are approximate"
                       : "Files, network, processes and limits are enforced",
        .privilege = facts->throughService ? api::Privilege::Service : api::Privilege::Rootless};
    for (const auto kind : facts->approximate)
        if (const auto limit = api::named<api::LimitKind>(nameOf(kind)))
            status.approximate.push_back(*limit);
    return status;
}

/// By an upgrade or a new build, which may well have the same version.
bool programWasReplaced()
{
    return sys::readLinkAt(AT_FDCWD, "/proc/self/exe").value_or("").ends_with(" (deleted)");
}

Result<> allowRestart(const supervisor::Registry& registry, const api::DaemonRestart& request)
{
    const bool adopts = request.runnerProtocol.value_or(sys::runnerProtocol) == sys::runnerProtocol;
    auto atStake = loop::unfinishedWork();
    // The newest is this very call.
    if (!atStake.empty())
        atStake.pop_back();
    for (const auto& sandbox : registry.sandboxes()) {
        if (!sandbox->run() && sandbox->state() != supervisor::State::Starting)
            continue;
        if (!adopts)
            return fail(Error::Code::State, api::cannotTakeOver);
        if (!sandbox->outlastsDaemon())
            atStake.push_back("the sandbox " + sandbox->name());
    }
    if (request.gentle && !atStake.empty())
        return fail(Error::Code::State, "a restart now would cut short " + atStake.front());
    return {};
}

} // namespace

void addDaemonMethods(rpc::Router& router, Context& context)
{
    router.add<api::DaemonStatus>([&](const rpc::CallOf<api::DaemonStatus>& call) -> Result<> {
        const auto running = std::ranges::count_if(
            context.registry.sandboxes(), [](const auto& sandbox) { return sandbox->run() != nullptr; });
        call.reply({.pid = ::getpid(),
                    .version = std::string(api::release()),
                    .replaced = programWasReplaced(),
                    .api = api::apiVersion,
                    .running = running,
                    .state = context.services.places.state,
                    .runnerProtocol = sys::runnerProtocol});
        return {};
    });
    router.add<api::DaemonStop>([&](const rpc::CallOf<api::DaemonStop>& call) -> Result<> {
        context.shutDown([call] { call.finish({}); });
        return {};
    });
    router.add<api::DaemonRestart>([&](const rpc::CallOf<api::DaemonRestart>& call) -> Result<> {
        TRY(allowRestart(context.registry, *call));
        context.handOver([call] { call.finish({}); });
        return {};
    });
    router.add<api::HostStatus>([&](const rpc::CallOf<api::HostStatus>& call) -> Result<> {
        context.services.workers.run(
            [&] { return supervisor::probeHost(context.services); },
            [call](const Result<supervisor::MachineFacts>& facts) { call.reply(machineStatusOf(facts)); });
        return {};
    });
    router.add<api::ProjectOpen>([&](const rpc::CallOf<api::ProjectOpen>& call) -> Result<> {
        return readOffLoop(context, call, std::bind_front(findProjectOf, call->context),
                           [&context, call](const std::string& project) -> Result<> {
                               context.registry.rememberProject(project);
                               call.reply(projectOf(project));
                               return {};
                           });
    });
    router.add<api::ProjectForget>([&](const rpc::CallOf<api::ProjectForget>& call) -> Result<> {
        call.finish(context.registry.forgetProject(call->path));
        return {};
    });
}

} // namespace paddock::features
