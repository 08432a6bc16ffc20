#include "core/api/types/policy.h"
#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "core/features/common/off_loop.h"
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

struct ProjectFile {
    std::string project;
    layers::RepositoryFile file;
};

Result<ProjectFile> readProjectFile(const supervisor::Services& services, const api::Context& caller)
{
    auto project = TRY(findProjectOf(caller));
    const auto reader = TRY(services.borrowReader());
    auto file = TRY(layers::readRepositoryFile(*reader, project));
    return ProjectFile{std::move(project), std::move(file)};
}

std::vector<api::Sentence> sentencesOf(const std::vector<policy::Permission>& permissions)
{
    std::vector<api::Sentence> list;
    list.reserve(permissions.size());
    for (const auto& [sentence, effect] : permissions)
        list.push_back({sentence, effect});
    return list;
}

Result<api::PolicyInspect::Reply> inspectionOf(const supervisor::Services& services,
                                               const api::Context& caller)
{
    const auto [project, file] = TRY(readProjectFile(services, caller));
    const auto changes = file.trusted
                             ? policy::compareGrants(*file.trusted, file.now.value_or(policy::Settings{}))
                             : policy::PermissionChanges{};
    return api::PolicyInspect::Reply{
        .project = project,
        .file = file.now ? file.path : "",
        .digest = file.now ? file.now->digest : "",
        .trusted = file.isTrusted(),
        .known = file.trusted.has_value(),
        .grants = sentencesOf(file.now ? policy::grants(*file.now) : std::vector<policy::Permission>{}),
        .added = sentencesOf(changes.added),
        .removed = sentencesOf(changes.removed)};
}

Result<> inspectPolicy(Context& context, const rpc::CallOf<api::PolicyInspect>& call)
{
    return answerOffLoop(context, call,
                         std::bind_front(inspectionOf, std::cref(context.services), call->context));
}

Result<> trustPolicy(Context& context, supervisor::LivePolicy& live,
                     const rpc::CallOf<api::PolicyTrust>& call)
{
    const auto trust = [&context, &live, call](const ProjectFile& read) -> Result<> {
        const std::string& project = read.project;
        const auto now = read.file.now.value_or(policy::Settings{});
        if (now.digest != call->digest)
            return fail(Error::Code::Conflict,
                        "paddock.toml has changed since it was shown; look at it again");
        context.services.commitSynced(database::saveTrusted(project, now.text),
                                      [&live, call, project](const Result<>& saved) {
                                          live.reloadAll(project, [call, saved] { call.finish(saved); });
                                      });
        return {};
    };
    return readOffLoop(context, call,
                       std::bind_front(readProjectFile, std::cref(context.services), call->context), trust);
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

Result<api::PolicyExplain::Reply> explanationOf(const supervisor::Services& services,
                                                const api::PolicyExplain& asked,
                                                supervisor::PolicyInputs inputs,
                                                const std::vector<approvals::Grant>& grants)
{
    supervisor::Spec& spec = inputs.spec;
    if (!asked.sandbox)
        spec.project = TRY(findProjectOf(*asked.context));
    spec.blueprint = asked.blueprint.value_or(spec.blueprint);

    api::PolicyExplain::Reply reply;
    auto& rows = reply.rows;
    const auto layers = TRY(supervisor::layersFor(services, inputs));
    for (const auto& row : policy::explain(layers))
        rows.push_back({row.key, row.value, row.origin.place()});
    const auto merged = policy::merge(layers);
    if (spec.agent.empty() && merged.agent && !asked.sandbox && merged.agent->value != "shell")
        spec.agent = merged.agent->value;
    const auto rules = TRY(supervisor::networkRules(spec, merged));
    for (const auto& rule : rules.allow | std::views::drop(merged.network.allow.size()))
        rows.push_back({"network.allow", rule.text(), "the profile of " + spec.agent});
    for (const auto& grant : grants)
        if (grant.kind == api::RequestKind::Host && grant.scope == api::Scope::Project &&
            grant.project == spec.project)
            rows.push_back({!grant.allow      ? "network.deny"
                            : grant.isPrivate ? "network.allow_private"
                                              : "network.allow",
                            grant.target, "your answer (grant " + grant.id + ")"});
    for (auto& row : rows)
        if (row.key == "network.default" && rules.byDefault != merged.network.byDefault.value)
            row = {row.key, "deny", "--no-ask"};
    addFittingLimits(rows, limits::Limits::fitting(services.places.state));

    for (const auto layer :
         {api::PolicyLayer::Global, api::PolicyLayer::Repository, api::PolicyLayer::Project}) {
        const auto path = policy::settingsPath(layerOf(layer), services.places.config, spec.project);
        reply.files.push_back({layer, path, sys::exists(path)});
    }
    return reply;
}

Result<> explainPolicy(Context& context, const rpc::CallOf<api::PolicyExplain>& call)
{
    supervisor::PolicyInputs inputs;
    if (call->sandbox)
        inputs = TRY(context.registry.find(*call->sandbox))->policyInputs();
    else if (!call->context)
        return fail(Error::Code::Invalid, "the parameter context is missing; it is an object");
    return answerOffLoop(context, call,
                         std::bind_front(explanationOf, std::cref(context.services), *call, inputs,
                                         context.approvals.grants()));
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
    auto passed = TRY(database::readPassedVariables(context.services.store.reader, sandbox->project()));
    return answerOffLoop(
        context, call, [project = sandbox->project(), files = sandbox->stored().hidden, passed]() mutable {
            api::PolicyEnvFiles::Reply list;
            for (const auto& hidden : files)
                if (const auto name = sys::baseName(hidden.path);
                    !hidden.path.starts_with("../") && (name.starts_with(".env") || name.ends_with(".env")))
                    if (const auto names = variableNames(project, hidden.path))
                        list.push_back({hidden.path, *names, passed[hidden.path]});
            return list;
        });
}

Result<> checkVariables(const std::string& project, const std::string& file,
                        const std::vector<std::string>& names)
{
    if (!names.empty()) {
        TRY(layers::chosenVariables({{file, names}}));
        const auto known = TRY(variableNames(project, file));
        for (const auto& name : names)
            if (std::ranges::count(known, name) == 0)
                return fail(Error::Code::Invalid,
                            file + " has no variable " + name + "; it has: " + text::join(known, ", "));
    }
    return {};
}

/// For the sandbox's next commands. The rest of its policy stays.
void takePassedVariables(supervisor::Services& services, const supervisor::SandboxPtr& sandbox,
                         const loop::Token& pending)
{
    services.workers.run(
        [&services, inputs = sandbox->policyInputs()] { return supervisor::layersFor(services, inputs); },
        [sandbox, pending](const Result<std::vector<policy::Settings>>& layers) {
            if (!layers)
                return;
            auto updated = std::make_shared<policy::Policy>(*sandbox->policy());
            updated->env.fromFile = policy::merge(*layers).env.fromFile;
            sandbox->setPolicy(std::move(updated), sandbox->stored().reach);
        });
}

Result<> passVariables(Context& context, const rpc::CallOf<api::PolicyPassEnv>& call)
{
    const std::string project = TRY(context.registry.find(call->sandbox))->project();
    const auto onSaved = [&context, call, project](const Result<>& saved) {
        const auto pending = loop::whenReleased(context.registry, [call, saved] { call.finish(saved); });
        for (const auto& other : context.registry.sandboxes())
            if (saved && other->policy() && other->project() == project)
                takePassedVariables(context.services, other, pending);
    };
    return readOffLoop(context, call, std::bind_front(checkVariables, project, call->file, call->names),
                       [&context, call, project, onSaved]() -> Result<> {
                           context.services.commitSynced(
                               database::savePassedVariables(project, call->file, call->names), onSaved);
                           return {};
                       });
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
