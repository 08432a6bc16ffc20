#include "core/features/common/review_values.h"
#include "core/features/common/starting.h"
#include "core/features/common/values.h"

#include "core/base/sys/files.h"
#include "core/files/review/context.h"
#include "core/files/transfer/check_workspace.h"
#include "core/files/transfer/discard.h"
#include "core/files/transfer/editor_copy.h"
#include "core/files/transfer/update.h"
#include "core/supervisor/lifecycle/snapshotting.h"
#include "core/supervisor/sandboxes/rerun.h"

#include <nlohmann/json.hpp>

namespace paddock::features {
namespace {

constexpr std::string_view editorWarning =
    "Editors can run a project's code, through language servers, linters and build scripts, and this is the "
    "agent's code outside its sandbox. Open it in your editor's restricted mode.";

Result<Written> writeUpdate(const inbound::UpdateRequest& request, review::Review& review,
                            const review::Access& access)
{
    const auto outcome = TRY(inbound::update(review, access, request));
    return Written({{"updated", outcome.updated},
                    {"merged", outcome.merged},
                    {"commit", text::textOrNull(outcome.commit)},
                    {"notes", outcome.notes}},
                   request.dryRun ? "" : "update", outcome.updated);
}

Result<> updateFromProject(Context& context, const rpc::Call& call)
{
    const auto request = std::make_shared<inbound::UpdateRequest>();
    request->resolutions = TRY(resolutionsOf(call.params()));
    request->dryRun = TRY(call.params().flag("dry_run"));
    const auto caller = TRY(callerOf(call));
    request->environment = caller.environment;
    const auto sandbox = TRY(context.sandboxOf(call));
    const auto finish = [=, &context] {
        const bool commands = sandbox->run && !request->dryRun && !request->commits;
        const auto begun = answerWrite(context, call, commands ? Needs::Commands : Needs::Sandbox,
                                       std::bind_front(writeUpdate, *request));
        if (!begun)
            call.fail(begun.error());
    };
    if (sandbox->run || request->dryRun) {
        finish();
        return {};
    }

    // A stopped sandbox is started only if there are commits, and only to prepare them. Everything is written
    // once it has stopped again, when no path is read-only.
    const auto commitsWait = std::make_shared<bool>();
    const auto look = [=, cancellation = call.cancellation()](review::Review& review,
                                                              const review::Access& access) -> Result<> {
        const sys::CancellationScope scope(cancellation);
        auto dry = *request;
        dry.dryRun = true;
        *commitsWait = TRY(inbound::update(review, access, dry)).commitsWait;
        return {};
    };
    const auto prepare = [=, cancellation = call.cancellation()](review::Review& review,
                                                                 const review::Access& access) -> Result<> {
        const sys::CancellationScope scope(cancellation);
        request->commits = TRY(inbound::prepareUpdate(review, access, *request));
        return {};
    };
    withAccess(sandbox, look, [=, &context](const Result<>& /*the last pass meets the same error*/) {
        if (!*commitsWait || call.cancellation().isRequested())
            return finish();
        withCommands(context.services, context.lifecycle, sandbox, caller, prepare,
                     [=](const Result<>& prepared) { prepared ? finish() : call.fail(prepared.error()); });
    });
    return {};
}

/// A discard keeps what it takes by itself, so it goes on without its snapshot, as on a full disk.
Result<Written> discardAfter(const Result<snapshots::Snapshot>& backup, const review::Selection& selection,
                             review::Review& review, const review::Access& access)
{
    const snapshots::SnapshotStore snapshotStore(review.context().workspace);
    const auto generation = review.context().generation;
    const auto paths = inbound::discard(review, access, selection);
    if (backup)
        ignore(review.context().generation == generation ? snapshotStore.remove(*backup)
                                                         : snapshotStore.trim());
    if (!paths)
        return fail(paths.error());
    return Written(
        {{"discarded", *paths}, {"snapshot", backup && !paths->empty() ? Json(backup->tag) : Json()}},
        paths->empty() ? "" : "discard", *paths);
}

Result<> discardChanges(Context& context, const rpc::Call& call)
{
    const auto sandbox = TRY(context.sandboxOf(call));
    const auto selection = TRY(selectionOf(call.params()));
    const auto discard = [&context, call, selection](const Result<snapshots::Snapshot>& backup) {
        const auto begun =
            answerWrite(context, call, Needs::Sandbox, std::bind_front(discardAfter, backup, selection));
        if (!begun)
            call.fail(begun.error());
    };
    afterCarrying(context, sandbox, [=, cancellation = call.cancellation()] {
        takeSnapshot(sandbox, {}, snapshots::Reason::Discard, cancellation, discard);
    });
    return {};
}

Result<> checkSelection(Context& context, const rpc::Call& call)
{
    const auto source = TRY(context.sandboxToStartFrom(call));
    auto caller = TRY(callerOf(call));
    const auto options = TRY(sessionOptionsOf(call));
    const auto done = TRY(onStarted(call));
    const auto selection = TRY(selectionOf(call.params()));

    auto spec = source->record.spec;
    spec.command = TRY(call.params().texts("command"));
    if (spec.command.empty())
        return fail(Error::Code::Invalid, "give the command that tests the selection");
    spec.name.clear();
    spec.agent.clear();
    spec.from.clear();
    spec.sameBaseAs.clear();
    spec.title = "Check of " + source->name();
    spec.keep = supervisor::Keep::Never;
    spec.folder =
        caller.folder.starts_with(spec.project + '/') ? caller.folder.substr(spec.project.size() + 1) : "";
    caller.folder = sys::joinPath(spec.project, spec.folder);
    spec.afterFreeze = fromReviewOf(
        source, [selection](review::Review& review, const workspace::Workspace& fresh) -> Result<> {
            const auto tried = inbound::trySelection(review, selection, fresh);
            if (!tried && tried.error().code() == Error::Code::NotFound)
                return fail(Error::Code::Invalid, tried.error().message());
            return tried ? Result<>() : fail(tried.error());
        });
    afterCarrying(context, source, [=, &context] { context.lifecycle.create(spec, caller, options, done); });
    return {};
}

/// Carries edits over for as long as the sandbox has an editor's copy. A large one is looked at less often.
void watchEditorCopy(Context& context, const supervisor::SandboxPtr& sandbox, std::chrono::milliseconds pause)
{
    using Clock = std::chrono::steady_clock;
    QTimer::singleShot(pause, &context.registry, [&context, weak = std::weak_ptr(sandbox)] {
        const auto watched = weak.lock();
        if (!watched || watched->removed)
            return;
        const auto began = Clock::now();
        watched->withFiles(
            [](supervisor::Files& files) {
                return files.workspace() && inbound::hasCopy(**files.workspace());
            },
            [=, &context](bool hasCopy) {
                watched->hasEditorCopy = hasCopy;
                if (!hasCopy)
                    return;
                afterCarrying(context, watched, [=, &context] {
                    const auto took = std::chrono::ceil<std::chrono::milliseconds>(Clock::now() - began);
                    watchEditorCopy(context, watched,
                                    std::clamp<std::chrono::milliseconds>(took * 20, std::chrono::seconds(1),
                                                                          std::chrono::seconds(30)));
                });
            });
    });
}

Result<> openForEditor(Context& context, const rpc::Call& call)
{
    const auto sandbox = TRY(context.sandboxOf(call));
    TRY(answerWrite(context, call, Needs::Sandbox,
                    [](review::Review& review, const review::Access& access) -> Result<Written> {
                        const auto copy = TRY(inbound::openCopy(review, access));
                        return Written(
                            {{"folder", copy.folder}, {"left", copy.left}, {"warning", editorWarning}},
                            copy.carried.empty() ? "" : "edit", copy.carried);
                    }));
    if (!std::exchange(sandbox->hasEditorCopy, true))
        watchEditorCopy(context, sandbox, std::chrono::seconds(1));
    return {};
}

} // namespace

void addInboundMethods(rpc::Router& router, Context& context)
{
    // An earlier daemon may have left copies open.
    const auto watch = [&context](const supervisor::SandboxPtr& sandbox) {
        sandbox->hasEditorCopy = true;
        watchEditorCopy(context, sandbox, {});
    };
    std::ranges::for_each(context.registry.sandboxes(), watch);
    QObject::connect(&context.registry, &supervisor::Registry::recovered, &context.registry, watch);

    router.add("review.discard", "sandbox files hunks", std::bind_front(discardChanges, std::ref(context)));
    router.add("review.undiscard", "sandbox", [&](const rpc::Call& call) {
        return answerWrite(context, call, Needs::Sandbox,
                           [](review::Review& review, const review::Access& access) -> Result<Written> {
                               const auto paths = TRY(inbound::undiscard(review, access));
                               return Written({{"paths", paths}}, "undiscard", paths);
                           });
    });
    router.add("review.update", "sandbox context resolve dry_run",
               std::bind_front(updateFromProject, std::ref(context)));
    router.add("review.check", std::string("sandbox context files hunks command").append(sessionParameters),
               std::bind_front(checkSelection, std::ref(context)));
    router.add("review.open", "sandbox", std::bind_front(openForEditor, std::ref(context)));
    router.add("review.close", "sandbox", [&](const rpc::Call& call) {
        return answerWrite(context, call, Needs::Sandbox,
                           [](review::Review& review, const review::Access& access) -> Result<Written> {
                               const auto paths = TRY(inbound::closeCopy(review, access));
                               return Written(Json::object(), paths.empty() ? "" : "edit", paths);
                           });
    });
}

} // namespace paddock::features
