#include "core/api/values.h"

#include <nlohmann/json.hpp>

namespace paddock::api {

void addRequestMethods(rpc::Router& router, Context& context)
{
    router.add("request.list", "", [&](const rpc::Call& call) -> Result<> {
        call.reply(requestsJson(context));
        return {};
    });
    for (const bool allow : {true, false}) {
        router.add(allow ? "request.approve" : "request.deny", "id scope",
                   [&, allow](const rpc::Call& call) -> Result<> {
                       const auto id = TRY(call.params().text("id"));
                       const auto scope = TRY(call.params().text("scope", "once"));
                       context.desk.answer(id, allow, scope,
                                           [&context, call](const Result<approvals::Request>& request) {
                                               if (request)
                                                   call.reply(requestJson(context, *request));
                                               else
                                                   call.fail(request.error());
                                           });
                       return {};
                   });
    }
    router.add("grant.list", "", [&](const rpc::Call& call) -> Result<> {
        call.reply(grantsJson(context));
        return {};
    });
    router.add("grant.revoke", "id", [&](const rpc::Call& call) -> Result<> {
        context.desk.revoke(TRY(call.params().text("id")),
                            [call](const Result<>& revoked) { call.finish(revoked); });
        return {};
    });
}

} // namespace paddock::api
