#include "core/features/agents/home_methods.h"

#include "core/features/common/values.h"
#include "core/files/workspace/project.h"
#include "core/isolation/rootfs/shared_home.h"
#include "core/setup/homes/project_key.h"
#include "core/supervisor/sandboxes/homes.h"

#include <nlohmann/json.hpp>

namespace paddock::features {
namespace {

constexpr const char* whatHomesShare =
    "Sandboxes of every project that uses the shared home can read and replace the agents' logins in it. "
    "They "
    "also begin with what you keep from the home of any of them, and with what exported ones added to the "
    "package caches. So what you keep in one project can run in another.";

Result<> chooseHome(Context& context, const rpc::Call& call)
{
    const auto caller = TRY(callerOf(call));
    const auto project = TRY(workspace::findProject(caller.folder, caller.home()));
    std::optional<bool> wanted;
    if (call.params().has("shared"))
        wanted = TRY(call.params().flag("shared"));
    const auto work = [=, state = context.services.places.state]() -> Result<std::shared_ptr<Json>> {
        const rootfs::SharedHome home(state);
        const auto key = TRY(homes::projectKey(state, project));
        if (wanted)
            TRY(home.setSharedWith(key, *wanted));
        std::set<std::string> projects;
        for (const auto& sharing : home.projects())
            projects.insert(homes::projectOfKey(sharing));
        if (!home.isSharedWith(key))
            projects.erase(project);
        return std::make_shared<Json>(Json{{"project", project},
                                           {"shared", home.isSharedWith(key)},
                                           {"projects", projects},
                                           {"shares", whatHomesShare}});
    };
    context.services.workers.run(work, [call](const Result<std::shared_ptr<Json>>& answer) {
        answer ? call.reply(**answer) : call.fail(answer.error());
    });
    return {};
}

/// One that changed only its home is set aside when its command ends.
Result<supervisor::SandboxPtr> ownerOfHome(const Context& context, const rpc::Call& call)
{
    const auto name = TRY(call.params().text("sandbox"));
    auto listed = context.registry.find(name);
    if (!listed)
        if (auto removed = context.registry.findSetAside(name))
            return removed;
    return listed;
}

void answerWithListing(const rpc::Call& call, const Result<homes::Listing>& listing)
{
    if (!listing)
        return call.fail(listing.error());
    Json items = Json::array();
    for (const auto& item : listing->items)
        items.push_back({{"path", item.path},
                         {"kind", item.kind},
                         {"status", item.status},
                         {"files", item.files},
                         {"bytes", item.bytes},
                         {"version", item.version},
                         {"text", text::textOrNull(item.text)},
                         {"cut", item.cut}});
    call.reply({{"items", std::move(items)}, {"more", listing->more}});
}

Result<> listOwnHome(Context& context, const rpc::Call& call)
{
    const auto sandbox = TRY(ownerOfHome(context, call));
    const auto paths = TRY(call.params().texts("paths"));
    sandbox->withFiles(
        [paths, locked = context.services.lockedFiles,
         cancellation = call.cancellation()](supervisor::Files& files) -> Result<homes::Listing> {
            const sys::CancellationScope scope(cancellation);
            return homes::listHome(TRY(files.workspace())->folder, paths, locked.get());
        },
        std::bind_front(answerWithListing, call));
    return {};
}

Result<> keepOwnHome(Context& context, const rpc::Call& call)
{
    const auto sandbox = TRY(ownerOfHome(context, call));
    std::vector<homes::Choice> choices;
    for (const auto& item : TRY(call.params().objects("items"))) {
        auto path = TRY(item.text("path"));
        auto version = TRY(item.text("version", ""));
        choices.push_back({std::move(path), std::move(version)});
    }
    if (call.params().has("items") && choices.empty())
        return fail(Error::Code::Invalid, "items is empty; name what to keep, or leave it out to keep all");
    const auto keep = [&context, call, sandbox, choices, cancellation = call.cancellation()] {
        sandbox->withFiles(
            [choices, cancellation, locked = context.services.lockedFiles,
             pause = pauseForHome(*sandbox)](supervisor::Files& files) -> Result<homes::Listing> {
                const sys::CancellationScope scope(cancellation);
                return homes::keepHome(TRY(files.workspace())->folder, choices, locked.get(), pause);
            },
            [call, sandbox](const Result<homes::Listing>& kept) {
                if (kept && !kept->items.empty() && !sandbox->removed) {
                    Json paths = Json::array();
                    for (const auto& item : kept->items)
                        paths.push_back(item.path);
                    sandbox->recorder->record("keep", {{"paths", std::move(paths)}});
                }
                answerWithListing(call, kept);
            });
    };
    supervisor::Lifecycle::whenSettled(sandbox, keep);
    return {};
}

} // namespace

void addHomeMethods(rpc::Router& router, Context& context)
{
    router.add("project.home", "context shared", std::bind_front(chooseHome, std::ref(context)));
    router.add("home.list", "sandbox paths", std::bind_front(listOwnHome, std::ref(context)));
    router.add("home.keep", "sandbox items", std::bind_front(keepOwnHome, std::ref(context)));
}

} // namespace paddock::features
