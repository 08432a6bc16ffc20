#include "core/api/types/limits_set.h"
#include "core/features/common/values.h"
#include "core/features/policy/methods.h"
#include "core/supervisor/sandboxes/rules.h"
#include "core/supervisor/sandboxes/token_limit.h"

namespace paddock::features {
namespace {

Result<> setLimits(Context& context, const rpc::CallOf<api::LimitsSet>& call)
{
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    if (sandbox->state() == supervisor::State::Starting)
        return fail(Error::Code::State, "the sandbox is still starting; try again in a moment");
    supervisor::Spec change;
    change.limits = call->limits.byName();
    const auto options = TRY(supervisor::optionsLayer(change));
    const auto limits = supervisor::withPolicy(sandbox->stored().limits, change, policy::merge({options}));
    if (change.limits.contains("tokens"))
        TRY(supervisor::checkTokenLimit(context.services, *sandbox, limits));
    sandbox->setLimits(limits, change.limits, [call, sandbox](const Result<>& set) {
        if (!set)
            return call.fail(set.error());
        call.reply(sandboxOf(*sandbox));
    });
    return {};
}

} // namespace

void addLimitMethods(rpc::Router& router, Context& context)
{
    router.add(setLimits, context);
}

} // namespace paddock::features
