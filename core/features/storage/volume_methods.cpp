#include "core/api/types/storage.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/features/common/off_loop.h"
#include "core/features/common/review_values.h"
#include "core/features/common/values.h"
#include "core/features/storage/methods.h"
#include "core/files/workspace/archive.h"
#include "core/files/workspace/volumes.h"

namespace paddock::features {
namespace {

/// The sandboxes that had the volume at their last start. With `live`, only those that have it now.
std::vector<std::string> usersOf(const supervisor::Registry& registry, const storage::Volume& volume,
                                 bool live)
{
    std::vector<std::string> names;
    for (const auto& sandbox : registry.sandboxes()) {
        const auto& record = sandbox->stored();
        const bool starting = record.state == supervisor::State::Starting && sandbox->policy();
        const bool hasIt = starting ? std::ranges::count(valuesOf(sandbox->policy()->files.volumes),
                                                         volume.name, &policy::Volume::name) > 0
                                    : std::ranges::count(record.reach.volumes, volume.name) > 0;
        if (hasIt && (volume.project.empty() || volume.project == record.spec.project) &&
            (!live || starting || sandbox->run()))
            names.push_back(sandbox->name());
    }
    return names;
}

Result<> listVolumes(Context& context, const rpc::CallOf<api::VolumeList>& call)
{
    using Sized = std::vector<std::pair<storage::Volume, std::uint64_t>>;
    context.services.workers.run(
        [volumes = storage::Volumes(context.services.places.state),
         locked = context.services.lockedFiles]() -> Result<Sized> {
            Sized all;
            for (const auto& volume : TRY(volumes.list()))
                all.emplace_back(volume, storage::diskUse(volume.folder, locked.get()));
            return all;
        },
        [&context, call](const Result<Sized>& all) {
            if (!all)
                return call.fail(all.error());
            std::vector<api::Volume> list;
            for (const auto& [volume, bytes] : *all)
                list.push_back({.name = volume.name,
                                .project = volume.project,
                                .folder = volume.folder,
                                .bytes = bytes,
                                .sandboxes = usersOf(context.registry, volume, false)});
            call.reply(list);
        });
    return {};
}

Result<> removeVolumeOf(Context& context, const rpc::CallOf<api::VolumeRemove>& call,
                        const std::string& project)
{
    const auto& name = call->name;
    const storage::Volumes volumes(context.services.places.state);
    const auto all = TRY(volumes.list());
    const auto volume = std::ranges::find_if(
        all, [&](const storage::Volume& one) { return one.name == name && one.project == project; });
    if (volume == all.end())
        return fail(Error::Code::NotFound, "there is no volume \"" + text::visible(name) + '"' +
                                               (project.empty() ? "" : " in this project") +
                                               "; `paddock volume ls` lists them");
    if (const auto live = usersOf(context.registry, *volume, true); !live.empty())
        return fail(Error::Code::State,
                    "the volume \"" + name + "\" is in use; first stop " + text::join(live, ", "));
    if (const auto users = usersOf(context.registry, *volume, false); !users.empty() && !call->force)
        return fail(Error::Code::State, "the volume \"" + name + "\" is still named by " +
                                            text::join(users, ", ") +
                                            ", which would find it empty; remove it with --force");
    TRY(volumes.unlist(*volume));
    context.services.workers.run([volumes] { return volumes.purge(); },
                                 [call](const Result<>& purged) { call.finish(purged); });
    return {};
}

Result<> removeVolume(Context& context, const rpc::CallOf<api::VolumeRemove>& call)
{
    if (call->name.starts_with('@'))
        return removeVolumeOf(context, call, {});
    if (!call->project.empty())
        return removeVolumeOf(context, call, call->project);
    const auto caller = TRY(requireContext(call->context));
    return readOffLoop(context, call, std::bind_front(findProjectOf, caller),
                       std::bind_front(removeVolumeOf, std::ref(context), call));
}

} // namespace

void addVolumeMethods(rpc::Router& router, Context& context)
{
    router.add(listVolumes, context);
    router.add(removeVolume, context);
}

} // namespace paddock::features
