#include "core/features/mounts/path_methods.h"

#include <nlohmann/json.hpp>

namespace paddock::features {
namespace {

Result<> inspectPath(Context& context, mounts::Paths& paths, const rpc::Call& call)
{
    const auto sandbox = TRY(context.sandboxOf(call));
    const auto named = TRY(call.params().text("path"));
    paths.inspect(sandbox, named, false, [call](const Result<approvals::Question>& question) {
        if (!question)
            return call.fail(question.error());
        Json result{{"path", question->target},
                    {"risk", question->risk},
                    {"confirmation", text::textOrNull(question->confirmation)},
                    {"hidden", Json::array()}};
        for (const auto& choice : question->choices)
            result["modes"].push_back(choice.id);
        for (const auto& detail : question->details)
            result["hidden"].push_back(detail.value);
        call.reply(std::move(result));
    });
    return {};
}

Result<> grantPath(Context& context, mounts::Paths& paths, const rpc::Call& call)
{
    const auto sandbox = TRY(context.sandboxOf(call));
    const auto shown = TRY(call.params().text("path"));
    approvals::Reply reply{.allow = true};
    reply.scope = TRY(call.params().text("scope", ""));
    reply.choice = TRY(call.params().text("mode", ""));
    reply.confirmed = TRY(call.params().flag("confirm"));
    paths.grant(sandbox, shown, reply, [call](const Result<mounts::Paths::Granted>& granted) {
        if (!granted)
            return call.fail(granted.error());
        call.reply({{"id", granted->grant.id},
                    {"path", granted->grant.target},
                    {"target", granted->target},
                    {"mode", granted->grant.choice},
                    {"scope", granted->grant.scope}});
    });
    return {};
}

} // namespace

void addPathMethods(rpc::Router& router, Context& context, mounts::Paths& paths)
{
    router.add("path.inspect", "sandbox path",
               std::bind_front(inspectPath, std::ref(context), std::ref(paths)));
    router.add("path.grant", "sandbox path mode scope confirm",
               std::bind_front(grantPath, std::ref(context), std::ref(paths)));
}

} // namespace paddock::features
