#include "core/api/types/ports.h"
#include "core/features/common/request_values.h"
#include "core/features/ports/methods.h"
#include "core/features/ports/ports.h"
#include "core/features/ports/run_ports.h"

namespace paddock::features {
namespace {

Result<ports::RunPorts*> portsOf(const Context& context, const supervisor::Sandbox& sandbox)
{
    if (auto* ports = context.ports.of(sandbox))
        return ports;
    return fail(Error::Code::State, "the sandbox \"" + sandbox.name() + "\" is not running; start it first");
}

api::Forward forwardOf(std::uint16_t hostPort, const std::unique_ptr<ports::Forward>& opened)
{
    return {.port = opened->port(),
            .hostPort = hostPort,
            .url = "http://localhost:" + std::to_string(hostPort) + '/',
            .login = opened->isForLogin()};
}

api::PortList::Reply listingOf(const ports::RunPorts* ports)
{
    api::PortList::Reply all;
    if (!ports)
        return all;
    for (const auto& [port, pid, process] : ports->listening())
        all.listening.push_back({port, pid, process});
    for (const auto& [hostPort, opened] : ports->forwards())
        all.forwards.push_back(forwardOf(hostPort, opened));
    for (const auto& [port, hostPort] : ports->hostPorts())
        for (const auto& [grantor, rule] : hostPort.grantors)
            all.hostPorts.push_back({port, rule, grantor == "policy" ? "" : grantor});
    return all;
}

Result<> listPorts(Context& context, const rpc::CallOf<api::PortList>& call)
{
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    const auto reply = [&context, call, sandbox] { call.reply(listingOf(context.ports.of(*sandbox))); };
    if (auto* ports = context.ports.of(*sandbox))
        ports->look(reply);
    else
        reply();
    return {};
}

Result<> forwardPort(Context& context, const rpc::CallOf<api::PortForward>& call)
{
    auto* ports = TRY(portsOf(context, *TRY(context.registry.find(call->sandbox))));
    const auto hostPort = TRY(ports->forward(call->port, call->hostPort));
    call.reply(forwardOf(hostPort, ports->forwards().at(hostPort)));
    return {};
}

Result<> closePort(Context& context, const rpc::CallOf<api::PortClose>& call)
{
    auto* ports = TRY(portsOf(context, *TRY(context.registry.find(call->sandbox))));
    call.finish(ports->closeForward(call->hostPort));
    return {};
}

Result<> grantPort(Context& context, const rpc::CallOf<api::PortGrant>& call)
{
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    TRY(TRY(portsOf(context, *sandbox))->checkHostPort(call->port));
    const auto question = ports::hostPortQuestion(call->port);
    context.approvals.grant(sandbox, question, {.allow = true, .scope = call->scope},
                            [call, warning = question.risk](const Result<approvals::Grant>& grant) {
                                if (grant)
                                    call.reply(
                                        {.grant = grant->id, .scope = grant->scope, .warning = warning});
                                else
                                    call.fail(grant.error());
                            });
    return {};
}

} // namespace

void addPortMethods(rpc::Router& router, Context& context)
{
    router.add(listPorts, context);
    router.add(forwardPort, context);
    router.add(closePort, context);
    router.add(grantPort, context);
}

} // namespace paddock::features
