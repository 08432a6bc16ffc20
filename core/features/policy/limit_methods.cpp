#include "core/api/types/events.h"
#include "core/api/types/limits_set.h"
#include "core/features/common/values.h"
#include "core/features/policy/methods.h"
#include "core/supervisor/sandboxes/limit_enforcer.h"
#include "core/supervisor/sandboxes/rules.h"

#include <nlohmann/json.hpp>

namespace paddock::features {
namespace {

Result<> setLimits(Context& context, const rpc::CallOf<api::LimitsSet>& call)
{
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    if (sandbox->record.state == supervisor::State::Starting)
        return fail(Error::Code::State, "the sandbox is still starting; try again in a moment");
    supervisor::Spec change;
    change.limits = call->limits.byName();
    const auto options = TRY(supervisor::optionsLayer(change));
    const auto limits = supervisor::withPolicy(sandbox->record.limits, change, policy::merge({options}));
    if (auto* enforcer = supervisor::LimitEnforcer::of(*sandbox))
        TRY(enforcer->setLimits(limits));

    sandbox->record.limits = limits;
    for (const auto& [name, value] : change.limits) {
        sandbox->record.spec.limits[name] = value;
        std::erase_if(sandbox->alerts,
                      [&, changed = name](const auto& alert) { return nameOf(alert.first) == changed; });
    }
    const api::Limits inForce = limitsOf(*sandbox);
    sandbox->recorder->record(api::LimitsEvent{inForce});
    if (sandbox->run)
        sandbox->run->tellAgent("limits", api::encode(inForce));
    context.registry.save(*sandbox);
    call.reply(sandboxOf(*sandbox));
    return {};
}

} // namespace

void addLimitMethods(rpc::Router& router, Context& context)
{
    router.add(setLimits, context);
}

} // namespace paddock::features
