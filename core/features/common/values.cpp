#include "core/features/common/values.h"

#include "core/base/sys/files.h"
#include "core/files/workspace/siblings.h"
#include "core/network/secrets/run_secrets.h"
#include "core/setup/blueprint/built.h"
#include "core/supervisor/protocol/wording.h"
#include "core/supervisor/sandboxes/run.h"

namespace paddock::features {

Result<sys::Caller> callerOf(const api::Context& context)
{
    if (!context.cwd.starts_with('/'))
        return fail(Error::Code::Invalid, "the parameter context.cwd must be an absolute path");
    return sys::Caller{context.cwd, context.env, context.umask};
}

namespace {

std::vector<api::RunningTerminal> terminalsOf(const supervisor::Sandbox& sandbox)
{
    constexpr std::size_t longestBellWords = 300;
    std::vector<api::RunningTerminal> terminals;
    if (!sandbox.run())
        return terminals;
    // Masked before they are cut, or the start of a secret would stay.
    for (const auto& session : sandbox.run()->sessions())
        if (session->terminal())
            terminals.push_back(
                {.session = session->id(),
                 .program = std::string(sys::baseName(sandbox.recorder()->mask(session->program()))),
                 .bells = session->bells(),
                 .message = sandbox.recorder()->mask(session->bellWords()).substr(0, longestBellWords)});
    return terminals;
}

bool isNews(api::Activity activity)
{
    return activity != api::Activity::Idle && activity != api::Activity::Working;
}

} // namespace

api::Project projectOf(const std::string& path)
{
    return {.path = path, .name = std::string(sys::baseName(path))};
}

api::Sandbox sandboxOf(const supervisor::Sandbox& sandbox)
{
    const auto& record = sandbox.stored();
    const auto& spec = record.spec;
    const auto& task = record.task;
    api::Sandbox shown{.name = spec.name,
                       .project = spec.project,
                       .state = record.state,
                       .agent = spec.agent,
                       .title = !task.title.empty()         ? task.title
                                : !task.firstPrompt.empty() ? task.firstPrompt
                                                            : spec.title,
                       .program = spec.title,
                       .activity = sandbox.status().waiting > 0 ? api::Activity::Asks : task.activity,
                       .since = {task.since},
                       .lastWords = task.lastWords,
                       .turns = task.turns,
                       .unread = isNews(task.activity) && task.since > task.seen,
                       .seen = {task.seen},
                       .tokens = task.tokens,
                       .tokensReported = task.tokensReported,
                       .attemptOf = spec.attemptOf,
                       .blueprint = spec.blueprint,
                       .imageDigest = spec.built ? spec.built->imageDigest : "",
                       .pool = sandbox.switches().pool,
                       .command = spec.command,
                       .allow = spec.allow,
                       .allowPrivate = spec.allowPrivate,
                       .ask = spec.ask,
                       .dryRun = spec.dryRun,
                       .session = record.session,
                       .terminals = terminalsOf(sandbox),
                       .endReason = sandbox.status().endReason,
                       .exitCode = record.exitCode,
                       .created = {record.created},
                       .started = {record.started},
                       .ended = {record.ended},
                       .waiting = static_cast<std::int64_t>(sandbox.status().waiting),
                       .waitingForInput = sandbox.run() && sandbox.status().awaitsInput,
                       .runnerPid =
                           sandbox.run() ? std::optional(sandbox.run()->backend().runnerPid()) : std::nullopt,
                       .conversation = record.conversation,
                       .changes = static_cast<std::int64_t>(record.changes),
                       .lines = task.lines,
                       .exports = static_cast<std::int64_t>(record.exports),
                       .destination = record.destination(),
                       .pullRequest = record.pullRequest,
                       .revision = static_cast<std::int64_t>(sandbox.status().revision),
                       .notices = record.notices,
                       .reach = record.reach,
                       .limits = record.shownLimits()};
    for (const auto& folder : spec.with) {
        const auto path = workspace::siblingPath(spec.project, folder);
        shown.with.push_back({path, folder, record.destination(path)});
    }
    if (const auto& progress = sandbox.status().progress)
        shown.progress = {static_cast<std::int64_t>(progress->files),
                          static_cast<std::int64_t>(progress->bytes)};
    if (!record.forkOf.empty())
        shown.forkedFrom = {record.forkOf, record.forkPoint};
    for (const auto& file : record.hidden)
        shown.hidden.push_back({file.path, file.tracked});
    if (sandbox.run())
        for (const auto& held : sandbox.run()->secrets().held())
            shown.secrets.push_back({held.secret.env, held.secret.hostNames(), held.secret.plain});
    for (const auto& [kind, alert] : sandbox.status().alerts)
        shown.alerts.push_back({runner::shownKind(kind),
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

} // namespace paddock::features
