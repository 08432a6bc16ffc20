#include "core/api/types/paths.h"
#include "core/features/common/request_values.h"
#include "core/features/mounts/methods.h"

namespace paddock::features {
namespace {

api::PathMode modeOf(const std::string& choice)
{
    return api::named<api::PathMode>(choice).value_or(api::PathMode::ReadOnly);
}

Result<> inspectPath(Context& context, mounts::Paths& paths, const rpc::CallOf<api::PathInspect>& call)
{
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    paths.inspect(sandbox, call->path, false, [call](const Result<approvals::Question>& question) {
        if (!question)
            return call.fail(question.error());
        api::PathInspect::Reply result{
            .path = question->target, .risk = question->risk, .confirmation = question->confirmation};
        for (const auto& choice : question->choices)
            result.modes.push_back(modeOf(choice.id));
        for (const auto& detail : question->details)
            result.hidden.push_back(detail.value);
        call.reply(result);
    });
    return {};
}

Result<> grantPath(Context& context, mounts::Paths& paths, const rpc::CallOf<api::PathGrant>& call)
{
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    const approvals::Reply reply{.allow = true,
                                 .scope = call->scope,
                                 .choice = call->mode ? nameOf(*call->mode) : "",
                                 .confirmed = call->confirm};
    paths.grant(sandbox, call->path, reply, [call](const Result<mounts::Paths::Granted>& granted) {
        if (!granted)
            return call.fail(granted.error());
        call.reply({.id = granted->grant.id,
                    .path = granted->grant.target,
                    .target = granted->target,
                    .mode = modeOf(granted->grant.choice),
                    .scope = granted->grant.scope});
    });
    return {};
}

} // namespace

void addPathMethods(rpc::Router& router, Context& context, mounts::Paths& paths)
{
    router.add<api::PathInspect>(std::bind_front(inspectPath, std::ref(context), std::ref(paths)));
    router.add<api::PathGrant>(std::bind_front(grantPath, std::ref(context), std::ref(paths)));
}

} // namespace paddock::features
