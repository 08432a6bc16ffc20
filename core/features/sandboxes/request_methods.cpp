#include "core/features/common/values.h"

#include <nlohmann/json.hpp>

namespace paddock::features {
namespace {

Result<> answerRequest(Context& context, bool allow, const rpc::Call& call)
{
    const auto id = TRY(call.params().text("id"));
    approvals::Reply reply{.allow = allow};
    reply.scope = TRY(call.params().text("scope", ""));
    reply.choice = TRY(call.params().text("choice", ""));
    reply.note = TRY(call.params().text("note", ""));
    reply.confirmed = TRY(call.params().flag("confirm"));
    context.approvals.answer(id, reply,
                             [&context, call](const Result<supervisor::Approvals::Answered>& answered) {
                                 if (!answered)
                                     return call.fail(answered.error());
                                 Json result = requestJson(context, answered->request);
                                 result["scope"] = answered->decision.scope;
                                 result["choice"] = text::textOrNull(answered->decision.choice);
                                 call.reply(std::move(result));
                             });
    return {};
}

Result<> denyAll(Context& context, const rpc::Call& call)
{
    const auto only = call.params().has("sandbox") ? TRY(context.sandboxOf(call)) : nullptr;
    approvals::Reply reply;
    reply.note = TRY(call.params().text("note", ""));
    std::vector<std::string> ids;
    for (const auto& request : context.approvals.requests())
        if (!request.beingAnswered && (!only || request.sandbox == only->record.id))
            ids.push_back(request.id);
    if (ids.empty())
        call.reply({{"denied", 0}});
    const auto left = std::make_shared<std::size_t>(ids.size());
    for (const auto& id : ids)
        context.approvals.answer(id, reply, [call, left, count = ids.size()](const auto& answered) {
            if (!answered)
                call.fail(answered.error());
            else if (--*left == 0)
                call.reply({{"denied", count}});
        });
    return {};
}

} // namespace

Json requestJson(const Context& context, const approvals::Request& request)
{
    const auto sandbox = context.registry.findById(request.sandbox);
    const auto masked = [&](const std::string& text) {
        return sandbox ? sandbox->recorder->mask(text) : text;
    };
    Json details = Json::array();
    for (const auto& [label, value] : request.details)
        details.push_back({{"label", label}, {"value", masked(value)}});
    Json choices = Json::array();
    for (const auto& [id, label] : request.choices)
        choices.push_back({{"id", id}, {"label", label}});
    return {{"id", request.id},
            {"sandbox", sandbox ? sandbox->name() : ""},
            {"kind", request.kind},
            {"verb", request.verb},
            {"target", masked(request.target)},
            {"process", request.process},
            {"pid", request.pid ? Json(*request.pid) : Json()},
            {"ancestry", request.ancestry},
            {"reason", text::textOrNull(masked(request.reason))},
            {"risk", request.risk},
            {"details", details},
            {"text_label", text::textOrNull(request.textLabel)},
            {"text", text::textOrNull(masked(request.text))},
            {"scopes", request.scopes},
            {"choices", choices},
            {"confirmation", text::textOrNull(request.confirmation)},
            {"private", request.isPrivate},
            {"address", text::textOrNull(request.address)},
            {"waiting", request.holds.size()},
            {"times", request.times},
            {"overflow", context.approvals.overflowOf(request.sandbox)},
            {"created", text::timeOrNull(request.created)},
            {"expires", text::timeOrNull(request.expires())}};
}

void addRequestMethods(rpc::Router& router, Context& context)
{
    router.add("request.list", "", [&](const rpc::Call& call) -> Result<> {
        call.reply(requestsJson(context));
        return {};
    });
    router.add("request.approve", "id scope choice note confirm",
               std::bind_front(answerRequest, std::ref(context), true));
    router.add("request.deny", "id scope note", std::bind_front(answerRequest, std::ref(context), false));
    router.add("request.deny_all", "sandbox note", std::bind_front(denyAll, std::ref(context)));
    router.add("grant.list", "", [&](const rpc::Call& call) -> Result<> {
        call.reply(grantsJson(context));
        return {};
    });
    router.add("grant.revoke", "id", [&](const rpc::Call& call) -> Result<> {
        context.approvals.revoke(TRY(call.params().text("id")),
                                 [call](const Result<>& revoked) { call.finish(revoked); });
        return {};
    });
}

} // namespace paddock::features
