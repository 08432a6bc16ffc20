#include "core/api/types/destination.h"
#include "core/api/types/file_events.h"
#include "core/base/text/bytes.h"
#include "core/features/common/review_values.h"
#include "core/features/common/values.h"
#include "core/features/review/message_writer.h"
#include "core/features/review/methods.h"
#include "core/features/review/neighbours.h"
#include "core/features/review/selection.h"
#include "core/features/review/writing.h"
#include "core/files/transfer/branch.h"
#include "core/files/transfer/push.h"

#include <algorithm>

namespace paddock::features {
namespace {

using WrittenExport = Written<api::ReviewExport::Reply>;

api::ReviewExport::Reply exportReplyOf(const review::Exported& outcome, const Neighbours& neighbours,
                                       review::Review& review)
{
    api::ReviewExport::Reply reply{.exported = outcome.exported,
                                   .deleted = outcome.deleted,
                                   .left = leftOutOf(outcome.left),
                                   .merged = outcome.merged};
    for (const auto& [path, names] : neighbours.overlaps(review, outcome.exported))
        reply.overlaps.push_back({path, names});
    return reply;
}

Result<> exportToBranch(Context& context, const rpc::CallOf<api::ReviewExport>& call, const std::string& name,
                        const review::ExportRequest& changes)
{
    const auto caller = TRY(callerOf(TRY(requireContext(call->context))));
    branch::Request request{changes};
    request.name = name;
    request.message = call->message.value_or("");
    request.agentsCommits = call->commits;
    request.environment = caller.environment;
    request.followsDestinations = call->ownDestinations;
    if (!changes.folder.empty() || (request.agentsCommits && !request.message.empty()))
        return fail(Error::Code::Invalid,
                    "a branch takes no folder, and the agent's commits take no message");
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    request.proposeMessage = std::bind_front(&MessageWriter::propose, MessageWriter(context, *sandbox));
    if (request.agentsCommits && !call->work.empty())
        return fail(Error::Code::Invalid,
                    "only the checkout's own commits can be taken; export this as one commit");
    request.isTaken =
        std::ranges::any_of(context.registry.sandboxes(), [&](const supervisor::SandboxPtr& other) {
            return other != sandbox && other->project() == sandbox->project() &&
                   other->stored().destination() == name;
        });
    const auto& pull = sandbox->stored().pullRequest;
    request.wasMerged = pull && pull->state == api::PullRequestState::Merged;
    const Neighbours neighbours(context, *sandbox);
    answerWrite(context, call,
                {sandbox, request.agentsCommits ? Needs::Commands : Needs::Files, call->work, caller},
                [=](review::Review& review, const review::Access& access) -> Result<WrittenExport> {
                    const auto outcome = TRY(branch::exportBranch(review, access, request));
                    WrittenExport written{exportReplyOf(outcome.changes, neighbours, review)};
                    written.reply.branch = outcome.commit.empty() ? name : outcome.name;
                    written.reply.commit = outcome.commit;
                    written.reply.remote = outcome.remote;
                    written.reply.note = outcome.note;
                    const bool wroteCheckout = request.followsDestinations && !request.changes.dryRun &&
                                               !outcome.changes.exported.empty();
                    if (!outcome.commit.empty() || wroteCheckout)
                        written.event = api::ExportEvent{.paths = outcome.changes.exported,
                                                         .branch = outcome.commit.empty() ? "" : outcome.name,
                                                         .commit = outcome.commit};
                    return written;
                });
    return {};
}

Result<> exportChanges(Context& context, const rpc::CallOf<api::ReviewExport>& call)
{
    const review::ExportRequest request{.selection = selectionOf(call->selection),
                                        .resolutions = resolutionsOf(call->merging),
                                        .dryRun = call->merging.dryRun,
                                        .folder = call->folder};
    if (const auto& name = call->branch)
        return exportToBranch(context, call, *name, request);
    if (call->message || call->commits || call->ownDestinations)
        return fail(Error::Code::Invalid,
                    "a message, own_destinations and the agent's commits need a branch");
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    const Neighbours neighbours(context, *sandbox);
    answerWrite(context, call, {sandbox, Needs::Files, call->work},
                [=](review::Review& review, const review::Access&) -> Result<WrittenExport> {
                    const auto outcome = TRY(review.exportChanges(request));
                    WrittenExport written{exportReplyOf(outcome, neighbours, review)};
                    written.reply.folder = request.folder;
                    if (const auto branch = TRY(review.destination());
                        !branch.empty() && request.folder.empty() && !request.dryRun &&
                        !outcome.exported.empty())
                        written.reply.note = "the destination is still the branch " + text::visible(branch) +
                                             ", and the diff shows what that lacks";
                    if (!request.dryRun && !outcome.exported.empty())
                        written.event = api::ExportEvent{.paths = outcome.exported, .folder = request.folder};
                    return written;
                });
    return {};
}

Result<> undoExport(Context& context, const rpc::CallOf<api::ReviewUndo>& call)
{
    sys::Environment environment;
    if (const auto& given = call->context)
        environment = TRY(callerOf(*given)).environment;
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    answerWrite(context, call,
                {sandbox, call->work ? Needs::Files : Needs::LastExport, call->work.value_or("")},
                [environment](review::Review& review, const review::Access&) -> Result<Written<api::Paths>> {
                    const auto paths = TRY(review.undo(environment));
                    return Written<api::Paths>{{paths}, api::UndoEvent{paths}};
                });
    return {};
}

Result<> pushBranch(Context& context, const rpc::CallOf<api::ReviewPush>& call)
{
    using Pushed = Written<api::ReviewPush::Reply>;
    const auto environment = TRY(callerOf(call->context)).environment;
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    answerWrite(
        context, call, {sandbox, Needs::Files, call->work},
        [environment, name = call->branch](review::Review& review, const review::Access&) -> Result<Pushed> {
            const auto pushed = TRY(branch::push(review, name, environment));
            return Pushed{
                {.branch = name, .remote = pushed.remote, .output = pushed.output, .notes = pushed.notes},
                api::PushEvent{.branch = name}};
        });
    return {};
}

Result<> chooseDestination(Context& context, const rpc::CallOf<api::ReviewDestination>& call)
{
    using Reply = api::ReviewDestination::Reply;
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    sandbox->withReviewOf(
        call->work,
        [name = call->branch,
         wanted = "paddock/" + sandbox->name()](review::Review& review) -> Result<Reply> {
            if (name)
                TRY(review.setDestination(*name));
            Reply reply{TRY(review.destination())};
            reply.branch = TRY(branch::ownBranch(review));
            reply.proposed = reply.branch.empty() ? TRY(branch::unusedName(review, wanted)) : reply.branch;
            return reply;
        },
        [&context, call, sandbox](const Result<Reply>& reply) {
            if (!reply)
                call.fail(reply.error());
            else if (call->branch)
                context.counter.recount(sandbox, [call, reply] { call.reply(*reply); });
            else
                call.reply(*reply);
        });
    return {};
}

} // namespace

void addExportMethods(rpc::Router& router, Context& context)
{
    router.add(exportChanges, context);
    router.add(undoExport, context);
    router.add(pushBranch, context);
    router.add(chooseDestination, context);
}

} // namespace paddock::features
