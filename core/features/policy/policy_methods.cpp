#include "core/api/types/policy.h"
#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "core/features/common/values.h"
#include "core/features/policy/file_layer.h"
#include "core/features/policy/methods.h"
#include "core/files/workspace/project.h"
#include "core/policy/layers/layers.h"
#include "core/policy/model/environment.h"
#include "core/supervisor/lifecycle/live_policy.h"
#include "core/supervisor/sandboxes/rules.h"

#include <linux/openat2.h>
#include <ranges>

namespace paddock::features {
namespace {

Result<std::string> projectIn(const api::Context& context)
{
    const auto caller = TRY(callerOf(context));
    return workspace::findProject(caller.folder, caller.home());
}

std::vector<api::Sentence> sentencesOf(const std::vector<policy::Permission>& permissions)
{
    std::vector<api::Sentence> list;
    list.reserve(permissions.size());
    for (const auto& [sentence, effect] : permissions)
        list.push_back({sentence, effect});
    return list;
}

Result<> inspectPolicy(Context& context, const rpc::CallOf<api::PolicyInspect>& call)
{
    const auto project = TRY(projectIn(call->context));
    const auto file = TRY(layers::readRepositoryFile(context.services.store.reader, project));
    const auto changes = file.trusted
                             ? policy::compareGrants(*file.trusted, file.now.value_or(policy::Settings{}))
                             : policy::PermissionChanges{};
    call.reply(
        {.project = project,
         .file = file.now ? file.path : "",
         .digest = file.now ? file.now->digest : "",
         .trusted = file.isTrusted(),
         .known = file.trusted.has_value(),
         .grants = sentencesOf(file.now ? policy::grants(*file.now) : std::vector<policy::Permission>{}),
         .added = sentencesOf(changes.added),
         .removed = sentencesOf(changes.removed)});
    return {};
}

Result<> trustPolicy(Context& context, supervisor::LivePolicy& live,
                     const rpc::CallOf<api::PolicyTrust>& call)
{
    const auto project = TRY(projectIn(call->context));
    const auto file = TRY(layers::readRepositoryFile(context.services.store.reader, project));
    const auto now = file.now.value_or(policy::Settings{});
    if (now.digest != call->digest)
        return fail(Error::Code::Conflict, "paddock.toml has changed since it was shown; look at it again");
    context.services.commitSynced(database::saveTrusted(project, now.text),
                                  [&live, call, project](const Result<>& saved) {
                                      live.reloadAll(project, [call, saved] { call.finish(saved); });
                                  });
    return {};
}

/// The limits that no layer sets are in force too.
void addFittingLimits(std::vector<api::PolicyRow>& rows, const limits::Limits& fitting)
{
    for (const auto& [key, value] : {std::pair{"limits.memory", text::showSize(fitting.memory)},
                                     {"limits.cpus", std::to_string(static_cast<int>(fitting.cpus))},
                                     {"limits.processes", std::to_string(fitting.processes)},
                                     {"limits.disk", text::showSize(fitting.disk)}}) {
        const auto from = std::ranges::find_if(
            rows, [](const api::PolicyRow& row) { return row.key.starts_with("system."); });
        if (std::ranges::count(rows, std::string_view(key), &api::PolicyRow::key) == 0)
            rows.insert(from, {key, value, "default for this machine"});
    }
}

Result<> explainPolicy(Context& context, const rpc::CallOf<api::PolicyExplain>& call)
{
    supervisor::Spec spec;
    if (call->sandbox)
        spec = TRY(context.registry.find(*call->sandbox))->record.spec;
    else if (call->context)
        spec.project = TRY(projectIn(*call->context));
    else
        return fail(Error::Code::Invalid, "the parameter context is missing; it is an object");
    spec.blueprint = call->blueprint.value_or(spec.blueprint);

    api::PolicyExplain::Reply reply;
    auto& rows = reply.rows;
    const auto layers = TRY(supervisor::layersFor(context.services, spec));
    for (const auto& row : policy::explain(layers))
        rows.push_back({row.key, row.value, row.origin.place()});
    const auto merged = policy::merge(layers);
    if (spec.agent.empty() && merged.agent && !call->sandbox && merged.agent->value != "shell")
        spec.agent = merged.agent->value;
    const auto rules = TRY(supervisor::networkRules(spec, merged));
    for (const auto& rule : rules.allow | std::views::drop(merged.network.allow.size()))
        rows.push_back({"network.allow", rule.text(), "the profile of " + spec.agent});
    for (const auto& grant : context.approvals.grants())
        if (grant.kind == "host" && grant.scope == "project" && grant.project == spec.project)
            rows.push_back({!grant.allow      ? "network.deny"
                            : grant.isPrivate ? "network.allow_private"
                                              : "network.allow",
                            grant.target, "your answer (grant " + grant.id + ")"});
    for (auto& row : rows)
        if (row.key == "network.default" && rules.byDefault != merged.network.byDefault.value)
            row = {row.key, "deny", "--no-ask"};
    addFittingLimits(rows, limits::Limits::fitting(context.services.places.state));

    for (const auto layer :
         {api::PolicyLayer::Global, api::PolicyLayer::Repository, api::PolicyLayer::Project}) {
        const auto path = policy::settingsPath(layerOf(layer), context.services.places.config, spec.project);
        reply.files.push_back({layer, path, sys::exists(path)});
    }
    call.reply(reply);
    return {};
}

Result<std::vector<std::string>> variableNames(const std::string& project, const std::string& file)
{
    const auto top = TRY(sys::openFolder(project));
    const auto opened =
        TRY(sys::openResolved(top.get(), file, O_RDONLY | O_NONBLOCK | O_NOCTTY, RESOLVE_BENEATH));
    const auto content = TRY(sys::readAll(opened.get(), 1 << 20));
    std::vector<std::string> names;
    for (const auto& [name, value] : TRY(policy::parseDotenv(content)))
        names.push_back(name);
    return names;
}

Result<> listEnvFiles(Context& context, const rpc::CallOf<api::PolicyEnvFiles>& call)
{
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    const std::string& project = sandbox->record.spec.project;
    auto passed = TRY(database::readPassedVariables(context.services.store.reader, project));
    api::PolicyEnvFiles::Reply list;
    for (const auto& hidden : sandbox->record.hidden)
        if (const auto name = sys::baseName(hidden.path); name.starts_with(".env") || name.ends_with(".env"))
            if (const auto names = variableNames(project, hidden.path))
                list.push_back({hidden.path, *names, passed[hidden.path]});
    call.reply(list);
    return {};
}

Result<> passVariables(Context& context, const rpc::CallOf<api::PolicyPassEnv>& call)
{
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    const std::string project = sandbox->record.spec.project;
    const auto& file = call->file;
    const auto& names = call->names;
    if (!names.empty()) {
        TRY(layers::chosenVariables({{file, names}}));
        const auto known = TRY(variableNames(project, file));
        for (const auto& name : names)
            if (std::ranges::count(known, name) == 0)
                return fail(Error::Code::Invalid,
                            file + " has no variable " + name + "; it has: " + text::join(known, ", "));
    }
    context.services.commitSynced(
        database::savePassedVariables(project, file, names),
        [&context, call, project](const Result<>& saved) {
            for (const auto& other : context.registry.sandboxes()) {
                if (!saved || !other->policy || other->record.spec.project != project)
                    continue;
                if (const auto layers = supervisor::layersFor(context.services, other->record.spec)) {
                    auto updated = std::make_shared<policy::Policy>(*other->policy);
                    updated->env.fromFile = policy::merge(*layers).env.fromFile;
                    other->policy = updated;
                }
            }
            call.finish(saved);
        });
    return {};
}

} // namespace

void addPolicyMethods(rpc::Router& router, Context& context, supervisor::LivePolicy& live)
{
    router.add(inspectPolicy, context);
    router.add<api::PolicyTrust>(std::bind_front(trustPolicy, std::ref(context), std::ref(live)));
    router.add(explainPolicy, context);
    router.add(listEnvFiles, context);
    router.add(passVariables, context);
}

} // namespace paddock::features
