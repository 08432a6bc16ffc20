#include "core/features/common/request_values.h"
#include "core/features/policy/methods.h"

namespace paddock::features {
namespace {

void answerRequest(Context& context, const rpc::Awaiting<api::Answered>& call, const std::string& id,
                   const approvals::Reply& reply)
{
    context.approvals.answer(id, reply,
                             [&context, call](const Result<supervisor::Approvals::Answered>& answered) {
                                 if (!answered)
                                     return call.fail(answered.error());
                                 call.reply({requestOf(context, answered->request), answered->decision.scope,
                                             answered->decision.choice});
                             });
}

Result<> approveRequest(Context& context, const rpc::CallOf<api::RequestApprove>& call)
{
    answerRequest(context, call, call->id,
                  {.allow = true,
                   .scope = call->scope,
                   .choice = call->choice,
                   .note = call->note,
                   .confirmed = call->confirm});
    return {};
}

Result<> denyRequest(Context& context, const rpc::CallOf<api::RequestDeny>& call)
{
    answerRequest(context, call, call->id, {.scope = call->scope, .note = call->note});
    return {};
}

Result<> denyAll(Context& context, const rpc::CallOf<api::RequestDenyAll>& call)
{
    const auto only = call->sandbox ? TRY(context.registry.find(*call->sandbox)) : nullptr;
    const approvals::Reply reply{.note = call->note};
    std::vector<std::string> ids;
    for (const auto& request : context.approvals.requests())
        if (!request.beingAnswered && (!only || request.sandbox == only->id()))
            ids.push_back(request.id);
    if (ids.empty())
        call.reply({.denied = 0});
    const auto left = std::make_shared<std::size_t>(ids.size());
    for (const auto& id : ids)
        context.approvals.answer(id, reply, [call, left, count = ids.size()](const auto& answered) {
            if (!answered)
                call.fail(answered.error());
            else if (--*left == 0)
                call.reply({.denied = count});
        });
    return {};
}

Result<> listRequests(Context& context, const rpc::CallOf<api::RequestList>& call)
{
    call.reply(requestsOf(context));
    return {};
}

Result<> listGrants(Context& context, const rpc::CallOf<api::GrantList>& call)
{
    call.reply(grantsOf(context));
    return {};
}

Result<> revokeGrant(Context& context, const rpc::CallOf<api::GrantRevoke>& call)
{
    context.approvals.revoke(call->id, [call](const Result<>& revoked) { call.finish(revoked); });
    return {};
}

} // namespace

void addRequestMethods(rpc::Router& router, Context& context)
{
    router.add(listRequests, context);
    router.add(approveRequest, context);
    router.add(denyRequest, context);
    router.add(denyAll, context);
    router.add(listGrants, context);
    router.add(revokeGrant, context);
}

} // namespace paddock::features
