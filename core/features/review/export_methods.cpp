#include "core/features/common/review_values.h"
#include "core/features/common/values.h"
#include "core/features/review/neighbours.h"

#include "core/files/transfer/branch.h"

#include <nlohmann/json.hpp>

namespace paddock::features {
namespace {

Json withOverlaps(const review::Exported& outcome, const Neighbours& neighbours, review::Review& review)
{
    Json reply = exportedJson(outcome);
    reply["deleted"] = outcome.deleted;
    reply["overlaps"] = Json::array();
    for (const auto& [path, names] : neighbours.overlaps(review, outcome.exported))
        reply["overlaps"].push_back({{"path", path}, {"sandboxes", names}});
    return reply;
}

Result<> exportToBranch(Context& context, const rpc::Call& call, const review::ExportRequest& changes)
{
    branch::Request request{changes};
    request.name = TRY(call.params().text("branch"));
    request.message = TRY(call.params().text("message", ""));
    request.agentsCommits = TRY(call.params().flag("commits"));
    request.environment = TRY(callerOf(call)).environment;
    if (!changes.folder.empty() || (request.agentsCommits && !request.message.empty()))
        return fail(Error::Code::Invalid,
                    "a branch takes no folder, and the agent's commits take no message");
    const Neighbours neighbours(context, *TRY(context.sandboxOf(call)));
    return answerWrite(context, call, request.agentsCommits ? Needs::Commands : Needs::Files,
                       [=](review::Review& review, const review::Access& access) -> Result<Written> {
                           const auto outcome = TRY(branch::exportBranch(review, access, request));
                           Json reply = withOverlaps(outcome.changes, neighbours, review);
                           reply.update({{"branch", request.name},
                                         {"commit", text::textOrNull(outcome.commit)},
                                         {"remote", text::textOrNull(outcome.remote)}});
                           return Written(std::move(reply), outcome.commit.empty() ? "" : "export",
                                          outcome.changes.exported);
                       });
}

Result<> exportChanges(Context& context, const rpc::Call& call)
{
    const auto params = call.params();
    review::ExportRequest request;
    request.selection = TRY(selectionOf(params));
    request.resolutions = TRY(resolutionsOf(params));
    request.dryRun = TRY(params.flag("dry_run"));
    request.folder = TRY(params.text("folder", ""));
    if (params.has("branch"))
        return exportToBranch(context, call, request);
    if (params.has("message") || TRY(params.flag("commits")))
        return fail(Error::Code::Invalid, "a message and the agent's commits need a branch");
    const Neighbours neighbours(context, *TRY(context.sandboxOf(call)));
    return answerWrite(
        context, call, Needs::Files, [=](review::Review& review, const review::Access&) -> Result<Written> {
            const auto outcome = TRY(review.exportChanges(request));
            Json reply = withOverlaps(outcome, neighbours, review);
            if (!request.folder.empty())
                reply["folder"] = request.folder;
            return Written(std::move(reply), request.dryRun || outcome.exported.empty() ? "" : "export",
                           outcome.exported);
        });
}

} // namespace

void addExportMethods(rpc::Router& router, Context& context)
{
    router.add("review.export",
               "sandbox work files hunks resolve dry_run folder branch message commits context",
               std::bind_front(exportChanges, std::ref(context)));
    router.add("review.undo", "sandbox work context", [&](const rpc::Call& call) -> Result<> {
        const auto environment =
            call.params().has("context") ? TRY(callerOf(call)).environment : sys::Environment();
        return answerWrite(context, call, Needs::LastExport,
                           [environment](review::Review& review, const review::Access&) -> Result<Written> {
                               const auto paths = TRY(review.undo(environment));
                               return Written({{"paths", paths}}, "undo", paths);
                           });
    });
    router.add("review.push", "sandbox work branch context", [&](const rpc::Call& call) -> Result<> {
        const auto environment = TRY(callerOf(call)).environment;
        const auto name = TRY(call.params().text("branch"));
        return answerWrite(context, call, Needs::Files,
                           [=](review::Review& review, const review::Access&) -> Result<Written> {
                               const auto pushed = TRY(branch::push(review, name, environment));
                               return Written(
                                   {{"branch", name}, {"remote", pushed.remote}, {"output", pushed.output}},
                                   "push", {});
                           });
    });
}

} // namespace paddock::features
