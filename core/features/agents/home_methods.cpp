#include "core/features/agents/home_methods.h"

#include "core/api/types/file_events.h"
#include "core/api/types/home.h"
#include "core/features/common/off_loop.h"
#include "core/features/common/values.h"
#include "core/files/workspace/project.h"
#include "core/isolation/rootfs/shared_home.h"
#include "core/setup/homes/project_key.h"
#include "core/supervisor/sandboxes/homes.h"

#include <set>

namespace paddock::features {
namespace {

constexpr const char* whatHomesShare =
    "Sandboxes of every project that uses the shared home can read and replace the agents' logins in it. "
    "They "
    "also begin with what you keep from the home of any of them, and with what exported ones added to the "
    "package caches. So what you keep in one project can run in another.";

Result<> chooseHome(Context& context, const rpc::CallOf<api::ProjectHome>& call)
{

    using Reply = api::ProjectHome::Reply;
    const auto work = [caller = call->context, wanted = call->shared,
                       state = context.services.places.state]() -> Result<Reply> {
        const auto project = TRY(findProjectOf(caller));
        const rootfs::SharedHome home(state);
        const auto key = TRY(homes::projectKey(state, project));
        if (wanted)
            TRY(home.setSharedWith(key, *wanted));
        std::set<std::string> projects;
        for (const auto& sharing : home.projects())
            projects.insert(homes::projectOfKey(sharing));
        if (!home.isSharedWith(key))
            projects.erase(project);
        return Reply{.project = project,
                     .shared = home.isSharedWith(key),
                     .projects = std::vector(projects.begin(), projects.end()),
                     .shares = whatHomesShare};
    };
    context.services.workers.run(work, [call](const Result<Reply>& outcome) { call.answer(outcome); });
    return {};
}

/// One that changed only its home is set aside when its command ends.
Result<supervisor::SandboxPtr> ownerOfHome(const Context& context, const std::string& name)
{
    auto listed = context.registry.find(name);
    if (!listed)
        if (auto removed = context.registry.findSetAside(name))
            return removed;
    return listed;
}

Result<> listOwnHome(Context& context, const rpc::CallOf<api::HomeList>& call)
{
    const auto sandbox = TRY(ownerOfHome(context, call->sandbox));
    sandbox->withFiles(
        [paths = call->paths, locked = context.services.lockedFiles,
         cancellation = call.cancellation()](supervisor::Files& files) -> Result<api::HomeListing> {
            const sys::CancellationScope scope(cancellation);
            return homes::listHome(TRY(files.workspace())->folder, paths, locked.get());
        },
        [call](const Result<api::HomeListing>& listing) { call.answer(listing); });
    return {};
}

Result<> keepOwnHome(Context& context, const rpc::CallOf<api::HomeKeep>& call)
{
    const auto sandbox = TRY(ownerOfHome(context, call->sandbox));
    const auto choices = call->items.value_or(std::vector<api::HomeChoice>());
    if (call->items && choices.empty())
        return fail(Error::Code::Invalid, "items is empty; name what to keep, or leave it out to keep all");
    const auto keep = [&context, call, sandbox, choices, cancellation = call.cancellation()] {
        sandbox->withFiles(
            [choices, cancellation, locked = context.services.lockedFiles,
             pause = pauseForHome(*sandbox)](supervisor::Files& files) -> Result<api::HomeListing> {
                const sys::CancellationScope scope(cancellation);
                return homes::keepHome(TRY(files.workspace())->folder, choices, locked.get(), pause);
            },
            [call, sandbox](const Result<api::HomeListing>& kept) {
                if (kept && !kept->items.empty() && !sandbox->isRemoved()) {
                    api::KeepEvent event;
                    std::ranges::transform(kept->items, std::back_inserter(event.paths),
                                           &api::HomeItem::path);
                    sandbox->recorder()->record(event);
                }
                call.answer(kept);
            });
    };
    sandbox->whenSettled(keep);
    return {};
}

} // namespace

void addHomeMethods(rpc::Router& router, Context& context)
{
    router.add(chooseHome, context);
    router.add(listOwnHome, context);
    router.add(keepOwnHome, context);
}

} // namespace paddock::features
