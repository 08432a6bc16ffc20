#include "core/features/blueprints/blueprint_methods.h"
#include "core/features/blueprints/methods.h"

#include "core/api/types/blueprints.h"
#include "core/api/types/error_data.h"
#include "core/base/sys/files.h"
#include "core/features/blueprints/builder.h"
#include "core/features/common/off_loop.h"
#include "core/features/common/values.h"
#include "core/files/workspace/project.h"
#include "core/policy/layers/blueprints.h"
#include "core/policy/layers/layers.h"
#include "core/setup/blueprint/built.h"
#include "core/supervisor/sandboxes/preparation.h"

#include <QPointer>

namespace paddock::features {
namespace {

using CacheItem = blueprint::Cache::Item;

constexpr std::size_t logInError = 16 << 10;

api::Build describeBuild(const blueprints::Progress& progress)
{
    return {.id = progress.build,
            .project = progress.project,
            .blueprint = progress.blueprint,
            .title = progress.title,
            .step = progress.step,
            .steps = progress.steps,
            .sandbox = progress.step > 0 ? progress.sandbox : ""};
}

std::vector<api::CacheItem> describeCached(const std::vector<CacheItem>& items,
                                           const std::set<std::string>& used)
{
    std::vector<api::CacheItem> list;
    list.reserve(items.size());
    for (const CacheItem& item : items)
        list.push_back(
            {.id = item.id,
             .kind = api::named<api::CacheItemKind>(item.kind).value_or(api::CacheItemKind::Damaged),
             .name = item.name,
             .project = item.project,
             .digest = item.digest,
             .created = {item.created},
             .bytes = item.bytes,
             .used = used.contains(item.id)});
    return list;
}

api::Blueprint describeBlueprint(const policy::Blueprint& source, bool trusted)
{
    const bool shipped = source.origin.layer == policy::Layer::Defaults;
    return {.name = source.name,
            .description = source.description,
            .origin = shipped ? "Paddock" : source.origin.words(),
            .trusted = trusted || source.origin.layer != policy::Layer::Repository,
            .extends = source.extends,
            .image = source.image ? source.image->text() : "",
            .dockerfile = source.dockerfile,
            .installAgent = source.installAgent,
            .setup = source.setup};
}

/// Those of a file that is not trusted are listed too, so that the user can choose one and then be asked.
Result<std::vector<api::Blueprint>> blueprintsFor(const supervisor::Services& services,
                                                  const api::Context& caller)
{
    const auto project = TRY(findProjectOf(caller));
    const auto reader = TRY(services.borrowReader());
    const auto file = TRY(layers::readRepositoryFile(*reader, project));
    std::vector layers{file.now.value_or(policy::Settings{})};
    for (const auto layer : {policy::Layer::Global, policy::Layer::Project})
        if (auto loaded = TRY(
                policy::loadSettings(policy::settingsPath(layer, services.places.config, project), layer)))
            layers.push_back(std::move(*loaded));
    std::vector<api::Blueprint> list;
    for (const auto& source : layers::knownBlueprints(layers))
        list.push_back(describeBlueprint(*source, file.isTrusted()));
    return list;
}

Result<> listBlueprints(Context& context, const rpc::CallOf<api::BlueprintList>& call)
{
    return answerOffLoop(context, call,
                         std::bind_front(blueprintsFor, std::cref(context.services), call->context));
}

Result<> buildBlueprint(Context& context, const rpc::CallOf<api::BlueprintBuild>& call)
{
    const auto caller = TRY(callerOf(call->context));
    supervisor::SandboxRequest request{.idle = true};
    supervisor::Spec& spec = request.spec;
    spec.blueprint = call->blueprint;
    spec.allow = call->allow;
    spec.allowPrivate = call->allowPrivate;
    spec.ask = call->ask;
    if (spec.blueprint.empty())
        return fail(Error::Code::Invalid, "name a blueprint; `paddock blueprint ls` lists them");
    const auto answer = [call](const supervisor::SandboxRequest& built) {
        const supervisor::Spec& ready = built.spec;
        call.reply({.blueprint = ready.blueprint,
                    .layers = ready.built->layers,
                    .imageDigest = ready.built->imageDigest,
                    .notices = ready.built->notices});
    };
    return withReadyRequest(context, call, std::move(request), caller, answer, call->rebuild);
}

Result<> listCache(Context& context, const rpc::CallOf<api::BlueprintCache>& call)
{
    std::vector<api::Build> builds;
    for (const auto& progress : context.builder.underWay())
        builds.push_back(describeBuild(progress));
    context.services.workers.run(
        [cache = context.builder.cache()] { return cache.list(); },
        [call, builds, used = context.builder.used()](const Result<std::vector<CacheItem>>& items) {
            if (!items)
                return call.fail(items.error());
            call.reply({.items = describeCached(*items, used), .builds = builds});
        });
    return {};
}

Result<> readBuildLog(Context& context, const rpc::CallOf<api::BlueprintLog>& call)
{
    using Reply = api::BlueprintLog::Reply;
    return answerOffLoop(context, call, [cache = context.builder.cache(), asked = *call]() -> Result<Reply> {
        const auto log = sys::readFile(cache.logFile(TRY(findProjectOf(asked.context)), asked.blueprint));
        if (!log)
            return fail(
                Error::Code::NotFound,
                "no set-up of that blueprint has run in this project; `paddock blueprint build` runs it");
        return Reply{.log = *log};
    });
}

Result<> pruneCache(Context& context, const rpc::CallOf<api::BlueprintPrune>& call)
{
    context.builder.prune(call->all, [call](const Result<std::vector<CacheItem>>& removed) {
        if (!removed)
            return call.fail(removed.error());
        std::uint64_t freed = 0;
        for (const CacheItem& item : *removed)
            freed += item.bytes;
        call.reply({.removed = describeCached(*removed, {}), .freed = freed});
    });
    return {};
}

void withBlueprint(Context& context, const rpc::Call& call, supervisor::SandboxRequest request,
                   const sys::Caller& caller, OnReady then, bool rebuild)
{
    const supervisor::Spec& spec = request.spec;
    if (spec.blueprint.empty())
        return then(std::move(request));
    // Better now than after a long set-up.
    if (context.registry.find(spec.name))
        return call.fail({Error::Code::Exists, "there is already a sandbox \"" + spec.name +
                                                   "\"; choose another name, or remove that one"});
    const auto tail = std::make_shared<std::string>();
    blueprints::Builder::Order order{std::move(request), caller, rebuild};
    order.onProgress = [call, tail](const blueprints::Progress& progress, const std::string& output) {
        *tail += output;
        if (tail->size() > logInError)
            tail->erase(0, tail->find('\n', tail->size() - logInError) + 1);
        if (!call.peer() || call.peer()->isCongested())
            return;
        call.peer()->notify(api::BlueprintProgress{.build = describeBuild(progress), .output = output});
    };
    order.done = [call, tail, then = std::move(then)](Result<supervisor::SandboxRequest> ready) {
        if (ready)
            then(std::move(*ready));
        else
            call.failWith(ready.error(),
                          api::encodeAny(api::ErrorData{.type = ready.error().code(), .log = *tail}));
    };
    if (const auto build = context.builder.prepare(std::move(order)); !build.empty())
        call.onCancel([owner = QPointer(&context.builder), build] {
            if (owner)
                owner->cancel(build);
        });
}

} // namespace

Result<> withReadyRequest(Context& context, const rpc::Call& call, supervisor::SandboxRequest request,
                          const sys::Caller& caller, OnReady then, bool rebuild)
{
    const auto cancelled = std::make_shared<bool>();
    // A client that only leaves has not cancelled, but nobody builds for it.
    call.onCancel([cancelled, peer = QPointer(call.peer())] { *cancelled = !peer.isNull(); });
    const auto build = [=, &context,
                        then = std::move(then)](supervisor::SandboxRequest complete) -> Result<> {
        if (*cancelled || (!call.peer() && !complete.spec.blueprint.empty()))
            return {};
        withBlueprint(context, call, std::move(complete), caller, then, rebuild);
        return {};
    };
    return readOffLoop(
        context, call,
        std::bind_front(supervisor::completeRequest, std::cref(context.services), std::move(request), caller),
        build);
}

void addBlueprintMethods(rpc::Router& router, Context& context)
{
    router.add(listBlueprints, context);
    router.add(buildBlueprint, context);
    router.add(readBuildLog, context);
    router.add(listCache, context);
    router.add(pruneCache, context);
    router.add<api::BlueprintCancel>([&](const rpc::CallOf<api::BlueprintCancel>& call) -> Result<> {
        if (!context.builder.cancel(call->build))
            return fail(Error::Code::NotFound, "no such build is under way");
        call.reply({});
        return {};
    });
}

} // namespace paddock::features
