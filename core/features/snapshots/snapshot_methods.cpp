#include "core/features/review/neighbours.h"

#include "core/base/text/words.h"
#include "core/features/common/methods.h"
#include "core/features/common/review_values.h"
#include "core/features/common/values.h"
#include "core/supervisor/lifecycle/snapshotting.h"

#include <nlohmann/json.hpp>

namespace paddock::features {
namespace {

using snapshots::Snapshot;
using snapshots::SnapshotStore;

Json snapshotJson(const Snapshot& snapshot)
{
    return {{"tag", snapshot.tag},
            {"reason", nameOf(snapshot.reason)},
            {"time", text::timestamp(snapshot.time)},
            {"changes", snapshot.changes},
            {"bytes", snapshot.bytes}};
}

Result<> createSnapshot(Context& context, const rpc::Call& call)
{
    const auto sandbox = TRY(context.sandboxOf(call));
    const auto tag = TRY(call.params().text("tag", ""));
    const auto answer = [&context, sandbox, call](const Result<Snapshot>& taken) {
        if (!taken)
            return call.fail(taken.error());
        announceSnapshot(context.registry, *sandbox, *taken);
        call.reply(snapshotJson(*taken));
    };
    afterCarrying(context, sandbox, [=, cancellation = call.cancellation()] {
        takeSnapshot(sandbox, tag, snapshots::Reason::User, cancellation, answer);
    });
    return {};
}

Result<> listSnapshots(Context& context, const rpc::Call& call)
{
    TRY(context.sandboxOf(call))
        ->withFiles(
            [](supervisor::Files& files) -> Result<std::vector<Snapshot>> {
                return SnapshotStore(*TRY(files.workspace())).list();
            },
            [call](const Result<std::vector<Snapshot>>& all) {
                if (!all)
                    return call.fail(all.error());
                Json list = Json::array();
                for (const auto& snapshot : *all)
                    list.push_back(snapshotJson(snapshot));
                call.reply(std::move(list));
            });
    return {};
}

Result<> removeSnapshot(Context& context, const rpc::Call& call)
{
    const auto sandbox = TRY(context.sandboxOf(call));
    const auto tag = TRY(call.params().text("tag"));
    sandbox->withFiles(
        [tag](supervisor::Files& files) -> Result<> {
            const SnapshotStore snapshotStore(*TRY(files.workspace()));
            return snapshotStore.remove(TRY(snapshotStore.find(tag)));
        },
        [&context, sandbox, tag, call](const Result<>& removed) {
            if (removed) {
                sandbox->recorder->record("snapshot-removed", {{"tag", tag}});
                ++sandbox->revision;
                context.registry.save(*sandbox);
            }
            call.finish(removed);
        });
    return {};
}

Result<> restoreSnapshot(Context& context, const rpc::Call& call)
{
    const auto sandbox = TRY(context.sandboxOf(call));
    supervisor::Restoring request;
    request.point = TRY(call.params().text("tag"));
    request.backUp = TRY(call.params().flag("backup", true));
    request.caller = TRY(callerOf(call));
    request.cancellation = call.cancellation();
    const auto answer = [sandbox, call](const Result<supervisor::Restored>& restored) {
        if (!restored)
            return call.fail(restored.error());
        call.reply(
            {{"sandbox", sandboxJson(*sandbox)},
             {"backup", text::textOrNull(restored->backup)},
             {"not_restarted", restored->notRestarted ? Json(restored->notRestarted->message()) : Json()}});
    };
    afterCarrying(context, sandbox, [=, &context] {
        restoreSandbox(context.registry, context.lifecycle, sandbox, request, answer);
    });
    return {};
}

Result<> forkFromPoint(Context& context, const rpc::Call& call)
{
    const auto source = TRY(context.sandboxOf(call));
    const auto name = TRY(call.params().text("name", ""));
    const auto point = TRY(call.params().text("tag", std::string(snapshots::nowPoint)));
    const auto answer = [call](const Result<supervisor::SandboxPtr>& fork) {
        if (fork)
            call.reply(sandboxJson(**fork));
        else
            call.fail(fork.error());
    };
    afterCarrying(context, source, [=, &context, cancellation = call.cancellation()] {
        forkSandbox(context.services, context.registry, source, point, name, cancellation, answer);
    });
    return {};
}

} // namespace

void addSnapshotMethods(rpc::Router& router, Context& context)
{
    router.add("snapshot.create", "sandbox tag", std::bind_front(createSnapshot, std::ref(context)));
    router.add("snapshot.list", "sandbox", std::bind_front(listSnapshots, std::ref(context)));
    router.add("snapshot.remove", "sandbox tag", std::bind_front(removeSnapshot, std::ref(context)));
    router.add("snapshot.restore", "sandbox tag backup context",
               std::bind_front(restoreSnapshot, std::ref(context)));
    router.add("sandbox.fork", "sandbox name tag", std::bind_front(forkFromPoint, std::ref(context)));
    addCompareMethods(router, context);
    addVolumeMethods(router, context);
    followNeighbours(context.registry);
}

} // namespace paddock::features
