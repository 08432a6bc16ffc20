#include "core/api/types/file_events.h"
#include "core/api/types/snapshots.h"
#include "core/features/common/review_values.h"
#include "core/features/common/values.h"
#include "core/features/snapshots/methods.h"
#include "core/supervisor/lifecycle/snapshotting.h"

namespace paddock::features {
namespace {

using snapshots::Snapshot;
using snapshots::SnapshotStore;

api::Snapshot snapshotOf(const Snapshot& snapshot)
{
    return {.tag = snapshot.tag,
            .reason = api::named<api::SnapshotReason>(nameOf(snapshot.reason)).value(),
            .time = {snapshot.time},
            .changes = snapshot.changes,
            .bytes = snapshot.bytes};
}

Result<> createSnapshot(Context& context, const rpc::CallOf<api::SnapshotCreate>& call)
{
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    const auto answer = [sandbox, call](const Result<Snapshot>& taken) {
        if (!taken)
            return call.fail(taken.error());
        announceSnapshot(*sandbox, *taken);
        call.reply(snapshotOf(*taken));
    };
    takeSnapshot(sandbox, call->tag, snapshots::Reason::User, call.cancellation(), answer);
    return {};
}

Result<> listSnapshots(Context& context, const rpc::CallOf<api::SnapshotList>& call)
{
    TRY(context.registry.find(call->sandbox))
        ->withFiles(
            [](supervisor::Files& files) -> Result<std::vector<Snapshot>> {
                return SnapshotStore(*TRY(files.workspace())).list();
            },
            [call](const Result<std::vector<Snapshot>>& all) {
                if (!all)
                    return call.fail(all.error());
                std::vector<api::Snapshot> list;
                std::ranges::transform(*all, std::back_inserter(list), snapshotOf);
                call.reply(list);
            });
    return {};
}

Result<> removeSnapshot(Context& context, const rpc::CallOf<api::SnapshotRemove>& call)
{
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    sandbox->withFiles(
        [tag = call->tag](supervisor::Files& files) -> Result<> {
            const SnapshotStore snapshotStore(*TRY(files.workspace()));
            return snapshotStore.remove(TRY(snapshotStore.find(tag)));
        },
        [sandbox, call](const Result<>& removed) {
            if (removed) {
                sandbox->recorder()->record(api::SnapshotRemovedEvent{call->tag});
                sandbox->noteFilesChanged();
            }
            call.finish(removed);
        });
    return {};
}

Result<> restoreSnapshot(Context& context, const rpc::CallOf<api::SnapshotRestore>& call)
{
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    supervisor::Restoring request;
    request.point = call->tag;
    request.backUp = call->backup;
    request.caller = TRY(callerOf(call->context));
    request.cancellation = call.cancellation();
    const auto answer = [sandbox, call](const Result<supervisor::Restored>& restored) {
        if (!restored)
            return call.fail(restored.error());
        // By then an editor's copy has the restored files.
        sandbox->afterEdits([sandbox, call, restored] {
            call.reply({.sandbox = sandboxOf(*sandbox),
                        .backup = restored->backup,
                        .notRestarted = restored->notRestarted ? restored->notRestarted->message() : ""});
        });
    };
    restoreSandbox(context.services, context.lifecycle, sandbox, request, answer);
    return {};
}

Result<> forkFromPoint(Context& context, const rpc::CallOf<api::SandboxFork>& call)
{
    const auto source = TRY(context.registry.find(call->sandbox));
    const auto answer = [call](const Result<supervisor::SandboxPtr>& fork) {
        if (fork)
            call.reply(sandboxOf(**fork));
        else
            call.fail(fork.error());
    };
    forkSandbox(context.services, context.registry, source, call->tag, call->name, call.cancellation(),
                answer);
    return {};
}

} // namespace

void addSnapshotMethods(rpc::Router& router, Context& context)
{
    router.add(createSnapshot, context);
    router.add(listSnapshots, context);
    router.add(removeSnapshot, context);
    router.add(restoreSnapshot, context);
    router.add(forkFromPoint, context);
    addCompareMethods(router, context);
}

} // namespace paddock::features
