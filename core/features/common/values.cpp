#include "core/features/common/values.h"

#include "core/base/sys/files.h"
#include "core/network/secrets/run_secrets.h"
#include "core/setup/blueprint/built.h"
#include "core/supervisor/sandboxes/limit_enforcer.h"
#include "core/supervisor/sandboxes/run.h"

#include <nlohmann/json.hpp>

namespace paddock::features {

using text::textOrNull;
using text::timeOrNull;

Result<sys::Caller> callerOf(const rpc::Call& call)
{
    const auto context = TRY(call.params().object("context"));
    sys::Caller caller;
    caller.folder = TRY(context.text("cwd"));
    caller.environment = TRY(context.textMap("env"));
    caller.umask = static_cast<mode_t>(TRY(context.integer("umask", 0, 0777, 022)));
    if (!caller.folder.starts_with('/'))
        return fail(Error::Code::Invalid, "the parameter context.cwd must be an absolute path");
    return caller;
}

Result<sys::Caller> callerOf(const api::Context& context)
{
    if (!context.cwd.starts_with('/'))
        return fail(Error::Code::Invalid, "the parameter context.cwd must be an absolute path");
    return sys::Caller{context.cwd, context.env, context.umask};
}

Json projectJson(const std::string& path)
{
    return {{"path", path}, {"name", sys::baseName(path)}};
}

namespace {

Json terminalsJson(const supervisor::Sandbox& sandbox)
{
    constexpr std::size_t longestBellWords = 300;
    Json terminals = Json::array();
    if (!sandbox.run)
        return terminals;
    // Masked before they are cut, or the start of a secret would stay.
    for (const auto& [session, program] : sandbox.run->terminals())
        terminals.push_back(
            {{"session", session->id()},
             {"program", sys::baseName(sandbox.recorder->mask(program))},
             {"bells", session->bells()},
             {"message",
              textOrNull(sandbox.recorder->mask(session->bellWords()).substr(0, longestBellWords))}});
    return terminals;
}

} // namespace

Json sandboxJson(const supervisor::Sandbox& sandbox)
{
    const auto& record = sandbox.record;
    const auto& progress = sandbox.progress;
    Json hidden = Json::array();
    for (const auto& file : record.hidden)
        hidden.push_back({{"path", file.path}, {"tracked", file.tracked}});
    Json alerts = Json::array();
    for (const auto& [kind, alert] : sandbox.alerts)
        alerts.push_back(
            {{"limit", nameOf(kind)}, {"level", alert.hit ? "hit" : "warning"}, {"message", alert.message}});
    Json secrets = Json::array();
    if (sandbox.secrets)
        for (const auto& held : sandbox.secrets->held())
            secrets.push_back(
                {{"env", held.secret.env}, {"hosts", held.secret.hostNames()}, {"plain", held.secret.plain}});
    return {{"name", record.spec.name},
            {"project", record.spec.project},
            {"state", nameOf(record.state)},
            {"progress", progress ? Json{{"files", progress->files}, {"bytes", progress->bytes}} : Json()},
            {"agent", textOrNull(record.spec.agent)},
            {"title", record.spec.title},
            {"blueprint", textOrNull(record.spec.blueprint)},
            {"image_digest", textOrNull(record.spec.built ? record.spec.built->imageDigest : "")},
            {"pool", textOrNull(record.spec.pool)},
            {"command", record.spec.command},
            {"allow", record.spec.allow},
            {"allow_private", record.spec.allowPrivate},
            {"ask", record.spec.ask},
            {"dry_run", record.spec.dryRun},
            {"session", textOrNull(record.session)},
            {"terminals", terminalsJson(sandbox)},
            {"end_reason", textOrNull(sandbox.endReason)},
            {"exit_code", record.exitCode ? Json(*record.exitCode) : Json()},
            {"created", timeOrNull(record.created)},
            {"started", timeOrNull(record.started)},
            {"ended", timeOrNull(record.ended)},
            {"waiting", sandbox.waiting},
            {"waiting_for_input", sandbox.run && sandbox.awaitsInput},
            {"conversation", textOrNull(record.conversation)},
            {"changes", record.changes},
            {"forked_from",
             record.forkOf.empty() ? Json() : Json{{"sandbox", record.forkOf}, {"at", record.forkPoint}}},
            {"exports", record.exports},
            {"revision", sandbox.revision},
            {"notices", record.notices},
            {"hidden", hidden},
            {"reach",
             {{"workspace", record.reach.workspace},
              {"hosts", record.reach.hosts},
              {"other_hosts", record.reach.otherHosts},
              {"mounts", record.reach.mounts},
              {"volumes", record.reach.volumes},
              {"devices", record.reach.devices},
              {"nested_namespaces", record.reach.nestedNamespaces}}},
            {"secrets", secrets},
            {"limits", limitsJson(sandbox)},
            {"alerts", alerts}};
}

Json projectsJson(const Context& context)
{
    Json list = Json::array();
    for (const auto& path : context.registry.projects())
        list.push_back(projectJson(path));
    return list;
}

Json sandboxesJson(const Context& context)
{
    Json list = Json::array();
    for (const auto& sandbox : context.registry.sandboxes())
        list.push_back(sandboxJson(*sandbox));
    return list;
}

Json requestsJson(const Context& context)
{
    Json list = Json::array();
    for (const auto& request : context.approvals.requests())
        list.push_back(requestJson(context, request));
    return list;
}

Json grantsJson(const Context& context)
{
    Json list = Json::array();
    for (const auto& grant : context.approvals.grants()) {
        const auto sandbox = grant.scope == "project" ? nullptr : context.registry.findById(grant.sandbox);
        list.push_back({{"id", grant.id},
                        {"sandbox", sandbox ? Json(sandbox->name()) : Json()},
                        {"project", grant.project},
                        {"kind", grant.kind},
                        {"target", grant.target},
                        {"private", grant.isPrivate},
                        {"verdict", grant.allow ? "allow" : "deny"},
                        {"scope", grant.scope},
                        {"choice", textOrNull(grant.choice)},
                        {"note", textOrNull(grant.note)},
                        {"expires", timeOrNull(grant.expires)}});
    }
    return list;
}

} // namespace paddock::features
