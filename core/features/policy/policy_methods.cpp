#include "core/features/common/values.h"
#include "core/features/review/reveal_method.h"

#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "core/files/workspace/project.h"
#include "core/policy/layers/layers.h"
#include "core/policy/model/environment.h"
#include "core/supervisor/lifecycle/live_policy.h"
#include "core/supervisor/sandboxes/rules.h"

#include <linux/openat2.h>
#include <nlohmann/json.hpp>
#include <ranges>

namespace paddock::features {
namespace {

Result<std::string> projectOf(const rpc::Call& call)
{
    const auto caller = TRY(callerOf(call));
    return workspace::findProject(caller.folder, caller.home());
}

Json sentencesJson(const std::vector<policy::Permission>& grants)
{
    constexpr std::array effects{"neutral", "widens", "narrows"};
    Json list = Json::array();
    for (const auto& grant : grants)
        list.push_back(
            {{"sentence", grant.sentence}, {"effect", effects.at(static_cast<std::size_t>(grant.effect))}});
    return list;
}

Result<> inspectPolicy(Context& context, const rpc::Call& call)
{
    const auto project = TRY(projectOf(call));
    const auto file = TRY(layers::readRepositoryFile(context.services.store.reader, project));
    const auto changes = file.trusted
                             ? policy::compareGrants(*file.trusted, file.now.value_or(policy::Settings{}))
                             : policy::PermissionChanges{};
    call.reply(
        {{"project", project},
         {"file", file.now ? Json(file.path) : Json()},
         {"digest", file.now ? Json(file.now->digest) : Json()},
         {"trusted", file.isTrusted()},
         {"known", file.trusted.has_value()},
         {"grants", sentencesJson(file.now ? policy::grants(*file.now) : std::vector<policy::Permission>{})},
         {"added", sentencesJson(changes.added)},
         {"removed", sentencesJson(changes.removed)}});
    return {};
}

Result<> trustPolicy(Context& context, supervisor::LivePolicy& live, const rpc::Call& call)
{
    const auto project = TRY(projectOf(call));
    const auto digest = TRY(call.params().text("digest", ""));
    const auto file = TRY(layers::readRepositoryFile(context.services.store.reader, project));
    const auto now = file.now.value_or(policy::Settings{});
    if (now.digest != digest)
        return fail(Error::Code::Conflict, "paddock.toml has changed since it was shown; look at it again");
    context.services.commitSynced(database::saveTrusted(project, now.text),
                                  [&live, call, project](const Result<>& saved) {
                                      live.reloadAll(project, [call, saved] { call.finish(saved); });
                                  });
    return {};
}

/// The limits that no layer sets are in force too.
void addFittingLimits(Json& rows, const limits::Limits& fitting)
{
    for (const auto& [key, value] : {std::pair{"limits.memory", text::showSize(fitting.memory)},
                                     {"limits.cpus", std::to_string(static_cast<int>(fitting.cpus))},
                                     {"limits.processes", std::to_string(fitting.processes)},
                                     {"limits.disk", text::showSize(fitting.disk)}}) {
        const auto from = std::ranges::find_if(
            rows, [](const Json& row) { return row.value("key", "").starts_with("system."); });
        if (std::ranges::none_of(rows, [&, name = key](const Json& row) { return row["key"] == name; }))
            rows.insert(from, Json{{"key", key}, {"value", value}, {"origin", "default for this machine"}});
    }
}

Result<> explainPolicy(Context& context, const rpc::Call& call)
{
    supervisor::Spec spec;
    if (call.params().has("sandbox"))
        spec = TRY(context.sandboxOf(call))->record.spec;
    else
        spec.project = TRY(projectOf(call));
    spec.blueprint = TRY(call.params().text("blueprint", spec.blueprint));

    Json rows = Json::array();
    const auto layers = TRY(supervisor::layersFor(context.services, spec));
    for (const auto& row : policy::explain(layers))
        rows.push_back({{"key", row.key}, {"value", row.value}, {"origin", row.origin.place()}});
    const auto merged = policy::merge(layers);
    if (spec.agent.empty() && merged.agent && !call.params().has("sandbox") && merged.agent->value != "shell")
        spec.agent = merged.agent->value;
    const auto rules = TRY(supervisor::networkRules(spec, merged));
    for (const auto& rule : rules.allow | std::views::drop(merged.network.allow.size()))
        rows.push_back(
            {{"key", "network.allow"}, {"value", rule.text()}, {"origin", "the profile of " + spec.agent}});
    for (const auto& grant : context.approvals.grants())
        if (grant.kind == "host" && grant.scope == "project" && grant.project == spec.project)
            rows.push_back({{"key", !grant.allow      ? "network.deny"
                                    : grant.isPrivate ? "network.allow_private"
                                                      : "network.allow"},
                            {"value", grant.target},
                            {"origin", "your answer (grant " + grant.id + ")"}});
    for (Json& row : rows)
        if (row["key"] == "network.default" && rules.byDefault != merged.network.byDefault.value)
            row.update({{"value", "deny"}, {"origin", "--no-ask"}});
    addFittingLimits(rows, limits::Limits::fitting(context.services.places.state));

    Json files = Json::array();
    for (const auto layer : {policy::Layer::Global, policy::Layer::Repository, policy::Layer::Project}) {
        const auto path = policy::settingsPath(layer, context.services.places.config, spec.project);
        files.push_back({{"layer", nameOf(layer)}, {"path", path}, {"exists", sys::exists(path)}});
    }
    call.reply({{"rows", rows}, {"files", files}});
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

Result<> listEnvFiles(Context& context, const rpc::Call& call)
{
    const auto sandbox = TRY(context.sandboxOf(call));
    const std::string& project = sandbox->record.spec.project;
    auto passed = TRY(database::readPassedVariables(context.services.store.reader, project));
    Json list = Json::array();
    for (const auto& hidden : sandbox->record.hidden)
        if (const auto name = sys::baseName(hidden.path); name.starts_with(".env") || name.ends_with(".env"))
            if (const auto names = variableNames(project, hidden.path))
                list.push_back({{"file", hidden.path}, {"names", *names}, {"passed", passed[hidden.path]}});
    call.reply(std::move(list));
    return {};
}

Result<> passVariables(Context& context, const rpc::Call& call)
{
    const auto sandbox = TRY(context.sandboxOf(call));
    const std::string project = sandbox->record.spec.project;
    const auto file = TRY(call.params().text("file"));
    const auto names = TRY(call.params().texts("names"));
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
    router.add("policy.inspect", "context", std::bind_front(inspectPolicy, std::ref(context)));
    router.add("policy.trust", "context digest",
               std::bind_front(trustPolicy, std::ref(context), std::ref(live)));
    router.add("policy.explain", "context sandbox blueprint",
               std::bind_front(explainPolicy, std::ref(context)));
    router.add("policy.env_files", "sandbox", std::bind_front(listEnvFiles, std::ref(context)));
    router.add("policy.reveal", "sandbox files", std::bind_front(revealFiles, std::ref(context)));
    router.add("policy.pass_env", "sandbox file names", std::bind_front(passVariables, std::ref(context)));
}

} // namespace paddock::features
