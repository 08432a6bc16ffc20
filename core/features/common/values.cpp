#include "core/features/common/values.h"

#include "core/base/sys/files.h"
#include "core/features/common/request_values.h"
#include "core/network/secrets/run_secrets.h"
#include "core/setup/blueprint/built.h"
#include "core/supervisor/sandboxes/run.h"

namespace paddock::features {

Result<sys::Caller> callerOf(const api::Context& context)
{
    if (!context.cwd.starts_with('/'))
        return fail(Error::Code::Invalid, "the parameter context.cwd must be an absolute path");
    return sys::Caller{context.cwd, context.env, context.umask};
}

namespace {

/// For what the supervisor still keeps by name.
template <typename Enum>
Enum enumNamed(std::string_view name)
{
    return api::named<Enum>(name).value_or(Enum{});
}

std::vector<api::RunningTerminal> terminalsOf(const supervisor::Sandbox& sandbox)
{
    constexpr std::size_t longestBellWords = 300;
    std::vector<api::RunningTerminal> terminals;
    if (!sandbox.run)
        return terminals;
    // Masked before they are cut, or the start of a secret would stay.
    for (const auto& [session, program] : sandbox.run->terminals())
        terminals.push_back(
            {.session = session->id(),
             .program = std::string(sys::baseName(sandbox.recorder->mask(program))),
             .bells = session->bells(),
             .message = sandbox.recorder->mask(session->bellWords()).substr(0, longestBellWords)});
    return terminals;
}

} // namespace

api::Project projectOf(const std::string& path)
{
    return {.path = path, .name = std::string(sys::baseName(path))};
}

api::Limits limitsOf(const supervisor::Sandbox& sandbox)
{
    const limits::Limits& held = sandbox.record.limits;
    api::Limits limits{.memory = static_cast<std::int64_t>(held.memory),
                       .cpus = held.cpus,
                       .processes = static_cast<std::int64_t>(held.processes),
                       .disk = static_cast<std::int64_t>(held.disk)};
    if (held.time)
        limits.timeMs = held.time->count();
    for (const auto& name : sandbox.record.approximate)
        limits.approximate.push_back(enumNamed<api::LimitKind>(name));
    return limits;
}

api::Sandbox sandboxOf(const supervisor::Sandbox& sandbox)
{
    const auto& record = sandbox.record;
    const auto& spec = record.spec;
    api::Sandbox shown{.name = spec.name,
                       .project = spec.project,
                       .state = enumNamed<api::SandboxState>(nameOf(record.state)),
                       .agent = spec.agent,
                       .title = spec.title,
                       .blueprint = spec.blueprint,
                       .imageDigest = spec.built ? spec.built->imageDigest : "",
                       .pool = spec.pool,
                       .command = spec.command,
                       .allow = spec.allow,
                       .allowPrivate = spec.allowPrivate,
                       .ask = spec.ask,
                       .dryRun = spec.dryRun,
                       .session = record.session,
                       .terminals = terminalsOf(sandbox),
                       .endReason = api::named<api::EndReason>(sandbox.endReason),
                       .exitCode = record.exitCode,
                       .created = {record.created},
                       .started = {record.started},
                       .ended = {record.ended},
                       .waiting = static_cast<std::int64_t>(sandbox.waiting),
                       .waitingForInput = sandbox.run && sandbox.awaitsInput,
                       .conversation = record.conversation,
                       .changes = static_cast<std::int64_t>(record.changes),
                       .exports = static_cast<std::int64_t>(record.exports),
                       .revision = static_cast<std::int64_t>(sandbox.revision),
                       .notices = record.notices,
                       .reach = {.workspace = enumNamed<api::WorkspaceMode>(record.reach.workspace),
                                 .hosts = record.reach.hosts,
                                 .otherHosts = enumNamed<api::NetworkDefault>(record.reach.otherHosts),
                                 .mounts = record.reach.mounts,
                                 .volumes = record.reach.volumes,
                                 .devices = record.reach.devices,
                                 .nestedNamespaces = record.reach.nestedNamespaces},
                       .limits = limitsOf(sandbox)};
    if (const auto& progress = sandbox.progress)
        shown.progress = {static_cast<std::int64_t>(progress->files),
                          static_cast<std::int64_t>(progress->bytes)};
    if (!record.forkOf.empty())
        shown.forkedFrom = {record.forkOf, record.forkPoint};
    for (const auto& file : record.hidden)
        shown.hidden.push_back({file.path, file.tracked});
    if (sandbox.secrets)
        for (const auto& held : sandbox.secrets->held())
            shown.secrets.push_back({held.secret.env, held.secret.hostNames(), held.secret.plain});
    for (const auto& [kind, alert] : sandbox.alerts)
        shown.alerts.push_back({enumNamed<api::LimitKind>(nameOf(kind)),
                                alert.hit ? api::AlertLevel::Hit : api::AlertLevel::Warning, alert.message});
    return shown;
}

std::vector<api::Project> projectsOf(const Context& context)
{
    std::vector<api::Project> list;
    for (const auto& path : context.registry.projects())
        list.push_back(projectOf(path));
    return list;
}

std::vector<api::Sandbox> sandboxesOf(const Context& context)
{
    std::vector<api::Sandbox> list;
    for (const auto& sandbox : context.registry.sandboxes())
        list.push_back(sandboxOf(*sandbox));
    return list;
}

Json requestsJson(const Context& context)
{
    return api::encode(requestsOf(context));
}

Json grantsJson(const Context& context)
{
    return api::encode(grantsOf(context));
}

} // namespace paddock::features
