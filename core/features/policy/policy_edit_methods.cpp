#include "core/api/types/policy_edit.h"
#include "core/base/digest/sha256.h"
#include "core/base/text/words.h"
#include "core/features/common/off_loop.h"
#include "core/features/common/values.h"
#include "core/features/policy/file_layer.h"
#include "core/features/policy/methods.h"
#include "core/features/policy/preview.h"
#include "core/files/workspace/project.h"
#include "core/policy/edit/changes.h"
#include "core/policy/edit/rewrite.h"
#include "core/policy/edit/stored_file.h"
#include "core/policy/layers/blueprints.h"
#include "core/policy/layers/layers.h"
#include "core/policy/model/keys.h"
#include "core/setup/agents/profiles.h"
#include "core/setup/agents/routing.h"
#include "core/supervisor/lifecycle/live_policy.h"
#include "core/supervisor/sandboxes/agent_setup.h"
#include "core/supervisor/sandboxes/stored_keys.h"

#include <charconv>
#include <nlohmann/json.hpp>

namespace paddock::features {
namespace {

/// The settings file that a call names, and what the call would put in it. Workers use it.
struct Draft {
    policy::Layer layer = policy::Layer::Global;
    std::string project; ///< Empty for the global file.
    editing::StoredFile file;
    std::optional<std::string> text;
    api::Any values;

    Result<std::string> bytes(const std::optional<std::string>& stored) const
    {
        std::string base = text.value_or(stored.value_or("version = 1\n"));
        return values.isNull() ? Result<std::string>(std::move(base))
                               : editing::rewrite(base, values.json(), file.path);
    }

    Result<policy::Settings> parse(std::string_view content) const
    {
        return policy::parseSettings(content, layer, file.path);
    }
};

Result<Draft> draftOf(const supervisor::Services& services, const api::PolicyFile& file,
                      const api::PolicyContent& content = {})
{
    using policy::Layer;
    Draft draft{.layer = layerOf(file.layer), .text = content.text, .values = content.values};
    if (draft.layer != Layer::Global) {
        if (!file.context)
            return fail(Error::Code::Invalid, "the parameter context is missing; it is an object");
        draft.project = TRY(findProjectOf(*file.context));
    }
    draft.file = {policy::settingsPath(draft.layer, services.places.config, draft.project),
                  draft.layer == Layer::Repository ? draft.project : ""};
    return draft;
}

std::string digestOfFile(const std::optional<std::string>& bytes)
{
    return bytes ? digest::sha256(*bytes) : "";
}

/// Takes "FILE:LINE: KEY: cause" apart, so that a form can show the cause beside its field.
api::PolicyCheck::Problem problemOf(const Draft& draft, const Error& error, std::string_view validToml)
{
    std::string_view message = error.message();
    int line = 0;
    if (const auto file = policy::Origin{.file = draft.file.path}.place() + ':'; message.starts_with(file)) {
        message.remove_prefix(file.size());
        std::from_chars(message.begin(), message.end(), line);
        message.remove_prefix(message.find(' ') + 1);
    }
    const auto colon = message.find(": ");
    const auto names = line > 0 && colon != std::string_view::npos
                           ? editing::namesAt(validToml, line, message.substr(0, colon))
                           : std::vector<std::string>();
    return {std::string(message.substr(names.empty() ? 0 : colon + 2)), line, names};
}

Result<api::PolicyCheck::Reply> checkDraft(const Draft& draft)
{
    const auto stored = TRY(draft.file.read());
    const auto bytes = draft.bytes(stored);
    api::PolicyCheck::Reply result;
    if (!bytes) {
        result.problem = problemOf(draft, bytes.error(), {});
        return result;
    }
    result.text = *bytes;
    const auto parsed = draft.parse(*bytes);
    if (bytes->size() <= policy::maxSettingsSize)
        result.values = api::Any(editing::valuesOf(*bytes, draft.file.path).value_or(Json()));
    if (!parsed) {
        result.problem = problemOf(draft, parsed.error(), result.values.isNull() ? "" : *bytes);
        return result;
    }
    for (const auto& change :
         editing::changesBetween(draft.parse(stored.value_or("")).value_or(policy::Settings()), *parsed))
        result.changes.push_back({change.sentence, change.widens, change.moment});
    return result;
}

Result<> checkSettingsFile(Context& context, const rpc::CallOf<api::PolicyCheck>& call)
{
    return answerOffLoop(context, call,
                         [&services = context.services, asked = *call]() -> Result<api::PolicyCheck::Reply> {
                             return checkDraft(TRY(draftOf(services, asked.file, asked.content)));
                         });
}

/// Whether the repository's file is in force as it stands. One that is gone is not, while its restrictions
/// last.
bool isInForce(const Result<layers::RepositoryFile>& file)
{
    return file && (file->now ? file->isTrusted() : !file->trusted || file->trusted->text.empty());
}

Result<api::PolicyRead::Reply> readDraft(const supervisor::Services& services, const api::PolicyFile& file)
{
    const auto draft = TRY(draftOf(services, file));
    const auto reader = TRY(services.borrowReader());
    const bool trusted = draft.layer != policy::Layer::Repository ||
                         isInForce(layers::readRepositoryFile(*reader, draft.project));
    const auto stored = TRY(draft.file.read());
    api::PolicyRead::Reply read{.file = draft.file.path, .digest = digestOfFile(stored), .trusted = trusted};
    read.text = TRY(draft.bytes(stored));
    read.choices["agent"] = agents::profileIds(services.places.config);
    for (const policy::Key& key : policy::keys())
        if (!key.choices.empty())
            read.choices[std::string(key.name)] =
                std::vector<std::string>(key.choices.begin(), key.choices.end());
    return read;
}

Result<> readSettingsFile(Context& context, const rpc::CallOf<api::PolicyRead>& call)
{
    return answerOffLoop(context, call, std::bind_front(readDraft, std::cref(context.services), call->file));
}

struct Saved {
    Draft draft;
    bool keepsTrust = false;
    std::optional<std::string> before;
    policy::Settings settings;
    std::string digest;
};

Result<Saved> saveDraft(const Draft& draft, const std::string& expected)
{
    Saved saved{draft};
    saved.before = TRY(draft.file.read());
    if (digestOfFile(saved.before) != expected)
        return fail(Error::Code::Conflict, policy::Origin{.file = draft.file.path}.place() +
                                               " has changed since it was read, so nothing was saved");
    const std::string bytes = TRY(draft.bytes(saved.before));
    saved.settings = TRY(draft.parse(bytes));
    if (draft.layer == policy::Layer::Repository)
        TRY(layers::sealDockerfiles(saved.settings, draft.project));
    TRY(draft.file.replace(saved.before, bytes));
    saved.digest = digestOfFile(bytes);
    return saved;
}

/// The user's own edit of what they had trusted needs no second look. Anything else in the file does, and so
/// does a Dockerfile whose content they have not seen.
bool keepsTrust(database::Database& database, const Draft& draft, const Saved& saved)
{
    const auto file = layers::readRepositoryFile(database, draft.project, layers::Unaccepted::UseLastTrusted);
    if (!file)
        return false;
    const auto trusted = file->trusted.value_or(policy::Settings());
    auto before = draft.parse(saved.before.value_or(""));
    if (!before || !layers::sealDockerfiles(*before, draft.project) || before->text != trusted.text)
        return false;
    return std::ranges::all_of(saved.settings.blueprints, [&](const auto& blueprint) {
        return !blueprint->dockerfileText || std::ranges::count(trusted.blueprints, blueprint->dockerfileText,
                                                                &policy::Blueprint::dockerfileText) > 0;
    });
}

Result<> saveSettingsFile(Context& context, supervisor::LivePolicy& live, loop::Strand& saves,
                          const rpc::CallOf<api::PolicySave>& call)
{
    const auto save = [&services = context.services, asked = *call]() -> Result<Saved> {
        const auto reader = TRY(services.borrowReader());
        auto saved = TRY(saveDraft(TRY(draftOf(services, asked.file, asked.content)), asked.digest));
        saved.keepsTrust =
            saved.draft.layer == policy::Layer::Repository && keepsTrust(*reader, saved.draft, saved);
        return saved;
    };
    saves.run(save, [&context, &live, call](const Result<Saved>& saved) {
        if (!saved)
            return call.fail(saved.error());
        const Draft& draft = saved->draft;
        const auto conclude = [&live, call, draft, digest = saved->digest](bool trusted) {
            live.reloadAll(draft.project, [=] {
                call.reply({.file = draft.file.path, .digest = digest, .trusted = trusted});
            });
        };
        if (!saved->keepsTrust)
            return conclude(draft.layer != policy::Layer::Repository);
        context.services.commitSynced(database::saveTrusted(draft.project, saved->settings.text),
                                      [conclude](const Result<>& stored) { conclude(stored.has_value()); });
    });
    return {};
}

/// What policy.preview is asked.
struct PreviewOrder {
    preview::Premise premise;
    std::vector<policy::Settings> layers;
    std::optional<Draft> draft;
    std::string blueprint;
    std::optional<std::string> agent;
    std::string host;
    std::string path;
    std::vector<std::string> command;
};

Result<> completeLayers(const supervisor::Services& services, PreviewOrder& order)
{
    if (const auto& draft = order.draft) {
        std::erase_if(order.layers, [&](const auto& layer) { return layer.layer == draft->layer; });
        const auto stored = TRY(draft->file.read());
        order.layers.push_back(TRY(draft->parse(TRY(draft->bytes(stored)))));
    }
    if (!order.blueprint.empty()) {
        for (const auto& blueprint : TRY(layers::blueprintChain(order.layers, order.blueprint))) {
            order.premise.hasImage |= blueprint->image || !blueprint->dockerfile.empty();
            if (std::ranges::count(blueprint->without, "network") > 0)
                std::erase_if(order.premise.grants, [](const auto& grant) {
                    return grant.kind == api::RequestKind::Host && grant.allow;
                });
        }
        TRY(layers::applyBlueprint(order.layers, order.blueprint, layers::Phase::Work));
    }
    const policy::Policy own = policy::merge(order.layers);
    supervisor::PolicyInputs inputs{{.agent = order.agent.value_or(own.agent ? own.agent->value : "")}};
    if (const auto profile = agents::findProfile(services.places.config, inputs.spec.agent)) {
        const auto routed = supervisor::routeWithStoredKeys(
            services, *profile, {order.premise.caller, order.premise.project, own});
        inputs.routing = std::make_shared<agents::Routing>(routed ? routed->routing : agents::Routing());
    }
    TRY(supervisor::addAgentLayer(services, inputs, order.layers));
    order.premise.policy = policy::merge(order.layers);
    return {};
}

Result<api::PolicyPreview::Reply> previewOf(supervisor::Services& services, PreviewOrder order)
{
    TRY(completeLayers(services, order));
    api::PolicyPreview::Reply result{.image = order.premise.hasImage};
    for (const auto& row : policy::explain(order.layers))
        if (row.key != "secrets")
            result.rows.push_back({row.key, row.value, row.origin.place()});
    for (const auto& [secret, origin] : order.premise.policy.secrets)
        if (!secret.optional || secret.source() != policy::Secret::Source::Environment ||
            !order.premise.caller.variable(secret.sourceName()).empty())
            result.rows.push_back({secret.plain ? "secrets.plain" : "secrets", secret.env, origin.place()});
    for (const auto& grant : order.premise.grants)
        if (grant.kind == api::RequestKind::Host || (grant.kind == api::RequestKind::Path && grant.allow))
            result.rows.push_back({grant.kind == api::RequestKind::Path ? "files.mounts"
                                   : grant.allow                        ? "network.allow"
                                                                        : "network.deny",
                                   grant.target, "your answer"});
    if (order.host.empty() && order.path.empty() && order.command.empty())
        return result;
    result.answer = TRY(!order.host.empty()   ? preview::aboutHost(order.premise, order.host)
                        : !order.path.empty() ? preview::aboutPath(order.premise, order.path,
                                                                   services.planner, services.newScratch())
                                              : preview::aboutCommand(order.premise, order.command));
    return result;
}

Result<PreviewOrder> orderOf(const supervisor::Services& services, const api::PolicyPreview& asked,
                             const std::vector<approvals::Grant>& grants)
{
    PreviewOrder order{.blueprint = asked.blueprint,
                       .agent = asked.agent,
                       .host = asked.host,
                       .path = asked.path,
                       .command = asked.command};
    preview::Premise& premise = order.premise;
    premise.caller = TRY(callerOf(asked.context));
    premise.places = services.places;
    if (asked.layer)
        order.draft = TRY(draftOf(services, {asked.context, *asked.layer}, asked.content));
    if (order.host.size() + order.path.size() + text::join(order.command, " ").size() > 4096)
        return fail(Error::Code::Limit, "a host, path or command to try has at most 4,096 bytes");

    // The global file can be tried by itself, on an empty project.
    const auto project = workspace::findProject(premise.caller.folder, premise.caller.home());
    if (!project && order.draft && order.draft->layer == policy::Layer::Global) {
        premise.project = "/project";
    } else {
        premise.project = TRY(Result<std::string>(project));
        const auto reader = TRY(services.borrowReader());
        order.layers = TRY(layers::loadLayers(*reader, services.places.config, premise.project,
                                              layers::Unaccepted::UseLastTrusted));
    }
    std::ranges::copy_if(grants, std::back_inserter(premise.grants), [&](const auto& grant) {
        return grant.scope == api::Scope::Project && grant.project == premise.project;
    });
    return order;
}

Result<> previewPolicy(Context& context, const rpc::CallOf<api::PolicyPreview>& call)
{
    return answerOffLoop(context, call,
                         [&services = context.services, asked = *call,
                          grants = context.approvals.grants()]() -> Result<api::PolicyPreview::Reply> {
                             return previewOf(services, TRY(orderOf(services, asked, grants)));
                         });
}

} // namespace

void addPolicyEditMethods(rpc::Router& router, Context& context, supervisor::LivePolicy& live)
{
    router.add(readSettingsFile, context);
    router.add(checkSettingsFile, context);
    router.add<api::PolicySave>(
        [&context, &live, saves = std::make_shared<loop::Strand>(context.services.workers)](
            const auto& call) { return saveSettingsFile(context, live, *saves, call); });
    router.add(previewPolicy, context);
}

} // namespace paddock::features
