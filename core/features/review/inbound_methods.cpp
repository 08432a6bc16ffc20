#include "core/api/types/file_events.h"
#include "core/api/types/inbound.h"
#include "core/api/types/review_check.h"
#include "core/base/sys/files.h"
#include "core/features/common/review_values.h"
#include "core/features/common/starting.h"
#include "core/features/common/values.h"
#include "core/features/review/methods.h"
#include "core/features/review/selection.h"
#include "core/features/review/writing.h"
#include "core/files/review/context.h"
#include "core/files/transfer/check_workspace.h"
#include "core/files/transfer/discard.h"
#include "core/files/transfer/editor_copy.h"
#include "core/files/transfer/update.h"
#include "core/supervisor/lifecycle/snapshotting.h"
#include "core/supervisor/sandboxes/rerun.h"

namespace paddock::features {
namespace {

constexpr std::string_view editorWarning =
    "Editors can run a project's code, through language servers, linters and build scripts, and this is the "
    "agent's code outside its sandbox. Open it in your editor's restricted mode.";

Result<Written<api::ReviewUpdate::Reply>> writeUpdate(const inbound::UpdateRequest& request,
                                                      review::Review& review, const review::Access& access)
{
    const auto outcome = TRY(inbound::update(review, access, request));
    Written<api::ReviewUpdate::Reply> written{{.updated = outcome.updated,
                                               .merged = outcome.merged,
                                               .commit = outcome.commit,
                                               .notes = outcome.notes}};
    if (!request.dryRun)
        written.event = api::UpdateEvent{outcome.updated, outcome.commit};
    return written;
}

Result<> updateFromProject(Context& context, const rpc::CallOf<api::ReviewUpdate>& call)
{
    const auto request = std::make_shared<inbound::UpdateRequest>();
    request->resolutions = resolutionsOf(call->merging);
    request->dryRun = call->merging.dryRun;
    const auto caller = TRY(callerOf(call->context));
    request->environment = caller.environment;
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    const auto finish = [=, &context] {
        // It may have been removed while its commits were prepared.
        const auto listed = context.registry.find(call->sandbox);
        if (!listed)
            return call.fail(listed.error());
        const bool commands = sandbox->run() && !request->dryRun && !request->commits;
        answerWrite(
            context, call,
            {.sandbox = *listed, .needs = commands ? Needs::Commands : Needs::Sandbox, .caller = caller},
            std::bind_front(writeUpdate, *request));
    };
    if (sandbox->run() || request->dryRun) {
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
Result<Written<api::ReviewDiscard::Reply>> discardAfter(const Result<snapshots::Snapshot>& backup,
                                                        const review::Selection& selection,
                                                        review::Review& review, const review::Access& access)
{
    const snapshots::SnapshotStore snapshotStore(review.context().workspace);
    const auto paths = inbound::discard(review, access, selection);
    if (backup)
        ignore(!paths || paths->empty() ? snapshotStore.remove(*backup) : snapshotStore.trim());
    if (!paths)
        return fail(paths.error());
    if (paths->empty())
        return {};
    const auto tag = backup ? backup->tag : std::string();
    return Written<api::ReviewDiscard::Reply>{{*paths, tag},
                                              api::DiscardEvent{.paths = *paths, .snapshot = tag}};
}

Result<> discardChanges(Context& context, const rpc::CallOf<api::ReviewDiscard>& call)
{
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    const auto discard = [&context, call](const Result<snapshots::Snapshot>& backup) {
        // It may have been removed while the snapshot was taken.
        const auto listed = context.registry.find(call->sandbox);
        if (!listed)
            return call.fail(listed.error());
        answerWrite(context, call, {*listed, Needs::Sandbox},
                    std::bind_front(discardAfter, backup, selectionOf(call->selection)));
    };
    takeSnapshot(sandbox, {}, snapshots::Reason::Discard, call.cancellation(), discard);
    return {};
}

Result<> undiscardChanges(Context& context, const rpc::CallOf<api::ReviewUndiscard>& call)
{
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    answerWrite(context, call, {sandbox, Needs::Sandbox},
                [](review::Review& review, const review::Access& access) -> Result<Written<api::Paths>> {
                    const auto paths = TRY(inbound::undiscard(review, access));
                    return Written<api::Paths>{{paths}, api::UndiscardEvent{.paths = paths}};
                });
    return {};
}

/// "Not found" is kept for the command.
Error errorOfCheck(const Error& error)
{
    return error.code() == Error::Code::NotFound ? Error(Error::Code::Invalid, error.message()) : error;
}

Result<> checkSelection(Context& context, const rpc::CallOf<api::ReviewCheck>& call)
{
    const auto source = TRY(context.sandboxToStartFrom(call->sandbox));
    auto caller = TRY(callerOf(call->context));
    const auto options = TRY(sessionOptionsOf(call, call->session));
    const auto done = onStarted(context, call, call->session);
    const auto selection = selectionOf(call->selection);

    auto request = requestLike(*source);
    supervisor::Spec& spec = request.spec;
    spec.command = call->command;
    if (spec.command.empty())
        return fail(Error::Code::Invalid, "give the command that tests the selection");

    spec.agent.clear();
    spec.freshHome = true;
    spec.title = "Check of " + source->name();
    spec.keep = supervisor::Keep::Never;
    spec.folder =
        caller.folder.starts_with(spec.project + '/') ? caller.folder.substr(spec.project.size() + 1) : "";
    caller.folder = sys::joinPath(spec.project, spec.folder);
    const auto environment = caller.environment;
    request.source.afterFreeze = fromReviewOf(
        context.services.workers, source,
        [selection, environment](review::Review& review, const workspace::Workspace& fresh) -> Result<> {
            const auto tried = inbound::trySelection(review, selection, fresh, environment);
            return tried ? Result<>() : fail(errorOfCheck(tried.error()));
        });
    source->withReview(
        [selection, environment](review::Review& review) {
            return inbound::commitsToTryOn(review, selection, environment);
        },
        [=, &context](const Result<std::map<std::string, std::string>>& commits) {
            if (!commits)
                return done(fail(errorOfCheck(commits.error())));
            auto whole = request;
            whole.source.commit = commits->at("");
            whole.source.siblingCommits = *commits;
            context.lifecycle.create(std::move(whole), caller, options, done);
        });
    return {};
}

/// Keeps looking for as long as the sandbox has an editor's copy, and so brings its edits over. A large one
/// is looked at less often.
void watchEditorCopy(Context& context, const supervisor::SandboxPtr& sandbox, std::chrono::milliseconds pause)
{
    using Clock = std::chrono::steady_clock;
    QTimer::singleShot(pause, &context.registry, [&context, weak = std::weak_ptr(sandbox)] {
        const auto watched = weak.lock();
        if (!watched || watched->isRemoved())
            return;
        const auto began = Clock::now();
        watched->withFiles(
            [](supervisor::Files& files) {
                return files.workspace() && inbound::hasCopy(**files.workspace());
            },
            [=, &context](const Result<bool>& hasCopy) {
                watched->setHasEditorCopy(hasCopy.value_or(true));
                const auto took = std::chrono::ceil<std::chrono::milliseconds>(Clock::now() - began);
                if (watched->hasEditorCopy())
                    watchEditorCopy(context, watched,
                                    std::clamp<std::chrono::milliseconds>(took * 20, std::chrono::seconds(1),
                                                                          std::chrono::seconds(30)));
            });
    });
}

WriteEvent editEventFor(const std::vector<std::string>& carried, const std::string& folder = {})
{
    return carried.empty() ? WriteEvent() : api::EditEvent{carried, folder};
}

Result<> openForEditor(Context& context, const rpc::CallOf<api::ReviewOpen>& call)
{
    using Opened = Written<api::ReviewOpen::Reply>;
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    answerWrite(context, call, {sandbox, Needs::Sandbox},
                [](review::Review& review, const review::Access& access) -> Result<Opened> {
                    const auto copy = TRY(inbound::openCopy(review, access));
                    return Opened{
                        {.folder = copy.folder, .left = copy.left, .warning = std::string(editorWarning)},
                        editEventFor(copy.carried, copy.folder)};
                });
    if (!sandbox->hasEditorCopy())
        watchEditorCopy(context, sandbox, std::chrono::seconds(1));
    sandbox->setHasEditorCopy(true);
    return {};
}

Result<> closeEditorCopy(Context& context, const rpc::CallOf<api::ReviewClose>& call)
{
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    answerWrite(context, call, {sandbox, Needs::Sandbox},
                [](review::Review& review, const review::Access& access) -> Result<Written<api::Empty>> {
                    const auto carried = TRY(inbound::closeCopy(review, access));
                    return Written<api::Empty>{.event = editEventFor(carried)};
                });
    return {};
}

} // namespace

void addInboundMethods(rpc::Router& router, Context& context)
{
    // An earlier daemon may have left copies open.
    const auto watch = [&context](const supervisor::SandboxPtr& sandbox) {
        sandbox->setHasEditorCopy(true);
        watchEditorCopy(context, sandbox, {});
    };
    std::ranges::for_each(context.registry.sandboxes(), watch);
    QObject::connect(&context.registry, &supervisor::Registry::recovered, &context.registry, watch);

    router.add(discardChanges, context);
    router.add(undiscardChanges, context);
    router.add(updateFromProject, context);
    router.add(checkSelection, context);
    router.add(openForEditor, context);
    router.add(closeEditorCopy, context);
}

} // namespace paddock::features
