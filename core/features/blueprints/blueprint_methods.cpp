#include "core/features/blueprints/blueprint_methods.h"

#include "core/base/sys/files.h"
#include "core/features/blueprints/builder.h"
#include "core/features/common/values.h"
#include "core/files/workspace/project.h"
#include "core/policy/layers/blueprints.h"
#include "core/policy/layers/layers.h"
#include "core/setup/blueprint/built.h"
#include "core/supervisor/sandboxes/preparation.h"

#include <QPointer>
#include <nlohmann/json.hpp>

namespace paddock::features {
namespace {

using CacheItem = blueprint::Cache::Item;

constexpr std::size_t logInError = 16 << 10;

Json buildJson(const blueprints::Progress& progress)
{
    return {{"build", progress.build},
            {"project", progress.project},
            {"blueprint", progress.blueprint},
            {"title", text::textOrNull(progress.title)},
            {"step", progress.step},
            {"steps", progress.steps},
            {"sandbox", text::textOrNull(progress.step > 0 ? progress.sandbox : "")}};
}

Json cachedJson(const std::vector<CacheItem>& items, const std::set<std::string>& used)
{
    Json list = Json::array();
    for (const CacheItem& item : items)
        list.push_back({{"id", item.id},
                        {"kind", item.kind},
                        {"name", item.name},
                        {"project", text::textOrNull(item.project)},
                        {"digest", text::textOrNull(item.digest)},
                        {"created", text::timeOrNull(item.created)},
                        {"bytes", item.bytes},
                        {"used", used.contains(item.id)}});
    return list;
}

Json blueprintJson(const policy::Blueprint& source, bool trusted)
{
    const bool shipped = source.origin.layer == policy::Layer::Defaults;
    return {{"name", source.name},
            {"description", source.description},
            {"origin", shipped ? "Paddock" : source.origin.words()},
            {"trusted", trusted || source.origin.layer != policy::Layer::Repository},
            {"extends", text::textOrNull(source.extends)},
            {"image", source.image ? Json(source.image->text()) : Json()},
            {"dockerfile", text::textOrNull(source.dockerfile)},
            {"install_agent", text::textOrNull(source.installAgent)},
            {"setup", source.setup}};
}

Result<std::string> callersProject(const rpc::Call& call)
{
    const auto caller = TRY(callerOf(call));
    return workspace::findProject(caller.folder, caller.home());
}

/// Those of a file that is not trusted are listed too, so that the user can choose one and then be asked.
Result<> listBlueprints(Context& context, const rpc::Call& call)
{
    const auto project = TRY(callersProject(call));
    const auto file = TRY(layers::readRepositoryFile(context.services.store.reader, project));
    std::vector layers{file.now.value_or(policy::Settings{})};
    for (const auto layer : {policy::Layer::Global, policy::Layer::Project})
        if (auto loaded = TRY(policy::loadSettings(
                policy::settingsPath(layer, context.services.places.config, project), layer)))
            layers.push_back(std::move(*loaded));
    Json list = Json::array();
    for (const auto& source : layers::knownBlueprints(layers))
        list.push_back(blueprintJson(*source, file.isTrusted()));
    call.reply(std::move(list));
    return {};
}

Result<> buildBlueprint(Context& context, const rpc::Call& call)
{
    const auto caller = TRY(callerOf(call));
    const auto params = call.params();
    supervisor::Spec spec;
    spec.blueprint = TRY(params.text("blueprint"));
    spec.allow = TRY(params.texts("allow"));
    spec.allowPrivate = TRY(params.texts("allow_private"));
    spec.ask = TRY(params.flag("ask", true));
    if (spec.blueprint.empty())
        return fail(Error::Code::Invalid, "name a blueprint; `paddock blueprint ls` lists them");
    const bool rebuild = TRY(params.flag("rebuild"));
    const auto answer = [call](const supervisor::Spec& ready) {
        call.reply({{"blueprint", ready.blueprint},
                    {"layers", ready.built->layers},
                    {"image_digest", text::textOrNull(ready.built->imageDigest)},
                    {"notices", ready.built->notices}});
    };
    withBlueprint(context, call,
                  TRY(supervisor::completeSpec(context.services, std::move(spec), caller, true)), caller,
                  answer, rebuild);
    return {};
}

Result<> listCache(Context& context, const rpc::Call& call)
{
    Json builds = Json::array();
    for (const auto& progress : blueprints::Builder::of(context.registry).underWay())
        builds.push_back(buildJson(progress));
    context.services.workers.run(
        [cache = blueprints::Builder::of(context.registry).cache()] { return cache.list(); },
        [call, builds,
         used = blueprints::Builder::of(context.registry).used()](const std::vector<CacheItem>& items) {
            call.reply({{"items", cachedJson(items, used)}, {"builds", builds}});
        });
    return {};
}

Result<> readBuildLog(Context& context, const rpc::Call& call)
{
    const auto project = TRY(callersProject(call));
    const auto log = sys::readFile(blueprints::Builder::of(context.registry)
                                       .cache()
                                       .logFile(project, TRY(call.params().text("blueprint"))));
    if (!log)
        return fail(Error::Code::NotFound,
                    "no set-up of that blueprint has run in this project; `paddock blueprint build` runs it");
    call.reply({{"log", *log}});
    return {};
}

Result<> pruneCache(Context& context, const rpc::Call& call)
{
    blueprints::Builder::of(context.registry)
        .prune(TRY(call.params().flag("all")), [call](const Result<std::vector<CacheItem>>& removed) {
            if (!removed)
                return call.fail(removed.error());
            std::uint64_t freed = 0;
            for (const CacheItem& item : *removed)
                freed += item.bytes;
            call.reply({{"removed", cachedJson(*removed, {})}, {"freed", freed}});
        });
    return {};
}

} // namespace

void withBlueprint(Context& context, const rpc::Call& call, supervisor::Spec spec, const sys::Caller& caller,
                   std::function<void(supervisor::Spec)> then, bool rebuild)
{
    if (spec.blueprint.empty())
        return then(std::move(spec));
    // Better now than after a long set-up.
    if (context.registry.find(spec.name))
        return call.fail({Error::Code::Exists, "there is already a sandbox \"" + spec.name +
                                                   "\"; choose another name, or remove that one"});
    const auto tail = std::make_shared<std::string>();
    blueprints::Builder::Order order{std::move(spec), caller, rebuild};
    order.onProgress = [call, tail](const blueprints::Progress& progress, const std::string& output) {
        *tail += output;
        if (tail->size() > logInError)
            tail->erase(0, tail->find('\n', tail->size() - logInError) + 1);
        if (!call.peer() || call.peer()->isCongested())
            return;
        Json news = buildJson(progress);
        news["output"] = output;
        call.peer()->notify("blueprint.progress", std::move(news));
    };
    order.done = [call, tail, then = std::move(then)](Result<supervisor::Spec> ready) {
        if (ready)
            then(std::move(*ready));
        else
            call.failWith(ready.error(), {{"log", *tail}});
    };
    if (const auto build = blueprints::Builder::of(context.registry).prepare(std::move(order));
        !build.empty())
        call.onCancel([owner = QPointer(&blueprints::Builder::of(context.registry)), build] {
            if (owner)
                owner->cancel(build);
        });
}

void addBlueprintMethods(rpc::Router& router, Context& context)
{
    router.add("blueprint.list", "context", std::bind_front(listBlueprints, std::ref(context)));
    router.add("blueprint.build", "context blueprint rebuild allow allow_private ask",
               std::bind_front(buildBlueprint, std::ref(context)));
    router.add("blueprint.log", "context blueprint", std::bind_front(readBuildLog, std::ref(context)));
    router.add("blueprint.cache", "", std::bind_front(listCache, std::ref(context)));
    router.add("blueprint.prune", "all", std::bind_front(pruneCache, std::ref(context)));
    router.add("blueprint.cancel", "build", [&](const rpc::Call& call) -> Result<> {
        if (!blueprints::Builder::of(context.registry).cancel(TRY(call.params().text("build"))))
            return fail(Error::Code::NotFound, "no such build is under way");
        call.finish({});
        return {};
    });
}

} // namespace paddock::features
