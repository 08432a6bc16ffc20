#include "core/features/ports/ports.h"

#include "core/features/ports/browser.h"
#include "core/features/ports/run_ports.h"
#include "core/features/ports/web_address.h"
#include "core/supervisor/sandboxes/run.h"

namespace paddock::ports {
namespace {

using supervisor::SandboxPtr;

constexpr const char* byPolicy = "policy";

std::unexpected<Error> sandboxStopped()
{
    return fail(Error::Code::State, "the sandbox has stopped");
}

void followPolicy(const Ports& all, const SandboxPtr& sandbox)
{
    RunPorts* ports = all.of(*sandbox);
    if (!ports)
        return;
    const auto& wanted = sandbox->policy()->network.hostPorts;
    std::vector<std::uint16_t> unwanted;
    for (const auto& [port, hostPort] : ports->hostPorts())
        if (std::ranges::count(wanted, port, &policy::Setting<std::uint16_t>::value) == 0)
            unwanted.push_back(port);
    for (const auto port : unwanted)
        ports->removeHostPort(port, byPolicy);

    const auto complain = [&all, weak = std::weak_ptr(sandbox)](const Result<>& opened) {
        const auto owner = weak.lock();
        if (opened || !owner || !all.of(*owner))
            return;
        const std::string notice = "network.host_ports: " + opened.error().message();
        if (owner->addNotice(notice))
            owner->run()->tell(notice);
    };
    for (const auto& [port, origin] : wanted)
        ports->addHostPort(port, byPolicy, "host_ports " + std::to_string(port) + " (" + origin.words() + ")",
                           complain);
}

Result<supervisor::Described> describeHostPort(const Ports& all, const supervisor::Sandbox& sandbox,
                                               const supervisor::Asked& asked)
{
    std::string_view word = asked.words.front();
    for (const std::string_view prefix : {"localhost:", "127.0.0.1:"})
        if (word.starts_with(prefix))
            word.remove_prefix(prefix.size());
    const auto port = parsePort(word);
    if (!port || asked.words.size() != 1)
        return fail(Error::Code::Invalid, "name one port of the host's localhost, from 1 to 65535");
    const RunPorts* ports = all.of(sandbox);
    if (!ports)
        return sandboxStopped();
    TRY(ports->checkHostPort(*port));
    if (ports->hostPorts().contains(*port))
        return supervisor::Described{{}, "localhost:" + std::string(word) + " already leads to the host."};
    return supervisor::Described{hostPortQuestion(*port)};
}

supervisor::RequestKind hostPortKind(const Ports& all)
{
    supervisor::RequestKind kind{api::RequestKind::Port};
    kind.describe = [&all](const SandboxPtr& sandbox, const supervisor::Asked& asked, const auto& done) {
        done(describeHostPort(all, *sandbox, asked));
    };
    kind.apply = [&all](const SandboxPtr& sandbox, const approvals::Grant& grant, const auto& done) {
        RunPorts* ports = all.of(*sandbox);
        const auto port = parsePort(grant.target);
        if (!ports || !port)
            return done(sandboxStopped());
        const std::string text =
            "localhost:" + grant.target + " now leads to the host. Writes there are real.";
        ports->addHostPort(*port, grant.id,
                           "host port " + grant.target + " (" + approvals::describe(grant) + ")",
                           [done, text](const Result<>& opened) {
                               done(opened ? Result<std::string>(text) : fail(opened.error()));
                           });
    };
    kind.revoke = [&all](const SandboxPtr& sandbox, const approvals::Grant& grant, const loop::Token&) {
        if (RunPorts* ports = all.of(*sandbox))
            ports->removeHostPort(parsePort(grant.target).value_or(0), grant.id);
    };
    kind.abilities = [](const supervisor::Sandbox& sandbox) {
        std::vector<std::string> sentences;
        for (const auto port : policy::valuesOf(sandbox.policy()->network.hostPorts))
            sentences.push_back("localhost:" + std::to_string(port) +
                                " leads to the host. Writes there are real.");
        return sentences;
    };
    return kind;
}

} // namespace

approvals::Question hostPortQuestion(std::uint16_t port)
{
    return {.kind = api::RequestKind::Port,
            .target = std::to_string(port),
            .verb = "use this computer's port",
            .risk = "What it writes to that service is real, and is not reviewed.",
            .details = {{"Service", "localhost:" + std::to_string(port)}},
            .scopes = {api::Scope::Run, api::Scope::Hour, api::Scope::Project}};
}

void servePorts(Ports& all, supervisor::Services& services, supervisor::Registry& registry,
                supervisor::Approvals& approvals)
{
    using supervisor::Registry;
    QObject::connect(&registry, &Registry::runBegan, &approvals, [&](const SandboxPtr& sandbox) {
        all.add(services, *sandbox);
        followPolicy(all, sandbox);
        if (sandbox->run()->isAdopted())
            return;
        if (const auto installed = installOpener(*sandbox->run()); !installed)
            sandbox->addNotice("Browser logins will not work: " + installed.error().message());
    });
    QObject::connect(&registry, &Registry::policyChanged, &approvals,
                     [&](const SandboxPtr& sandbox) { followPolicy(all, sandbox); });
    approvals.addKind(hostPortKind(all));
    approvals.addKind(browserKind(services, all));
}

} // namespace paddock::ports
