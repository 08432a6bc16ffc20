#include "core/features/policy/network_methods.h"
#include "core/features/ports/ports.h"
#include "core/features/ports/run_ports.h"

#include <nlohmann/json.hpp>

namespace paddock::features {
namespace {

Result<ports::RunPorts*> portsOf(const supervisor::Sandbox& sandbox)
{
    if (auto* ports = ports::RunPorts::of(sandbox))
        return ports;
    return fail(Error::Code::State, "the sandbox \"" + sandbox.name() + "\" is not running; start it first");
}

Result<std::uint16_t> portParameter(const rpc::Call& call, const std::string& name)
{
    return static_cast<std::uint16_t>(TRY(call.params().integer(name, 1, 65535)));
}

Json forwardJson(std::uint16_t hostPort, const ports::RunPorts::Opened& opened)
{
    return {{"port", opened.forward->port()},
            {"host_port", hostPort},
            {"url", "http://localhost:" + std::to_string(hostPort) + '/'},
            {"login", opened.forLogin}};
}

Json portsJson(const ports::RunPorts* ports)
{
    Json all{{"listening", Json::array()}, {"forwards", Json::array()}, {"host_ports", Json::array()}};
    if (!ports)
        return all;
    for (const auto& [port, pid, process] : ports->listening())
        all["listening"].push_back(
            {{"port", port}, {"pid", pid ? Json(*pid) : Json()}, {"process", process}});
    for (const auto& [hostPort, opened] : ports->forwards())
        all["forwards"].push_back(forwardJson(hostPort, opened));
    for (const auto& [port, hostPort] : ports->hostPorts())
        for (const auto& [grantor, rule] : hostPort.grantors)
            all["host_ports"].push_back(
                {{"port", port}, {"rule", rule}, {"grant", grantor == "policy" ? Json() : Json(grantor)}});
    return all;
}

Result<> listPorts(Context& context, const rpc::Call& call)
{
    const auto sandbox = TRY(context.sandboxOf(call));
    const auto reply = [call, sandbox] { call.reply(portsJson(ports::RunPorts::of(*sandbox))); };
    if (auto* ports = ports::RunPorts::of(*sandbox))
        ports->look(reply);
    else
        reply();
    return {};
}

Result<> forwardPort(Context& context, const rpc::Call& call)
{
    auto* ports = TRY(portsOf(*TRY(context.sandboxOf(call))));
    const auto port = TRY(portParameter(call, "port"));
    std::optional<std::uint16_t> wanted;
    if (call.params().has("host_port"))
        wanted = TRY(portParameter(call, "host_port"));
    const auto hostPort = TRY(ports->forward(port, wanted));
    call.reply(forwardJson(hostPort, ports->forwards().at(hostPort)));
    return {};
}

Result<> closePort(Context& context, const rpc::Call& call)
{
    auto* ports = TRY(portsOf(*TRY(context.sandboxOf(call))));
    call.finish(ports->closeForward(TRY(portParameter(call, "host_port"))));
    return {};
}

Result<> grantPort(Context& context, const rpc::Call& call)
{
    const auto sandbox = TRY(context.sandboxOf(call));
    const auto port = TRY(portParameter(call, "port"));
    const auto scope = TRY(call.params().text("scope", "run"));
    TRY(TRY(portsOf(*sandbox))->checkHostPort(port));
    const auto question = ports::hostPortQuestion(port);
    context.approvals.grant(
        sandbox, question, {.allow = true, .scope = scope},
        [call, warning = question.risk](const Result<approvals::Grant>& grant) {
            if (grant)
                call.reply({{"grant", grant->id}, {"scope", grant->scope}, {"warning", warning}});
            else
                call.fail(grant.error());
        });
    return {};
}

} // namespace

void addPortMethods(rpc::Router& router, Context& context)
{
    router.add("port.list", "sandbox", std::bind_front(listPorts, std::ref(context)));
    router.add("port.forward", "sandbox port host_port", std::bind_front(forwardPort, std::ref(context)));
    router.add("port.close", "sandbox host_port", std::bind_front(closePort, std::ref(context)));
    router.add("port.grant", "sandbox port scope", std::bind_front(grantPort, std::ref(context)));
}

} // namespace paddock::features
