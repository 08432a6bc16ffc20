#include "core/features/common/values.h"

#include "core/supervisor/sandboxes/limit_enforcer.h"
#include "core/supervisor/sandboxes/rules.h"

#include <nlohmann/json.hpp>

namespace paddock::features {
namespace {

Result<> setLimits(Context& context, const rpc::Call& call)
{
    const auto sandbox = TRY(context.sandboxOf(call));
    if (sandbox->record.state == supervisor::State::Starting)
        return fail(Error::Code::State, "the sandbox is still starting; try again in a moment");
    supervisor::Spec change;
    change.limits = TRY(call.params().textMap("limits"));
    const auto options = TRY(supervisor::optionsLayer(change));
    const auto limits = supervisor::withPolicy(sandbox->record.limits, change, policy::merge({options}));
    if (auto* guard = supervisor::LimitEnforcer::of(*sandbox))
        TRY(guard->setLimits(limits));

    sandbox->record.limits = limits;
    for (const auto& [name, value] : change.limits) {
        sandbox->record.spec.limits[name] = value;
        std::erase_if(sandbox->alerts,
                      [&, changed = name](const auto& alert) { return nameOf(alert.first) == changed; });
    }
    sandbox->recorder->record("limits", limitsJson(*sandbox));
    if (sandbox->run)
        sandbox->run->tellAgent("limits", limitsJson(*sandbox));
    context.registry.save(*sandbox);
    call.reply(sandboxJson(*sandbox));
    return {};
}

} // namespace

void addLimitMethods(rpc::Router& router, Context& context)
{
    router.add("limits.set", "sandbox limits", std::bind_front(setLimits, std::ref(context)));
}

} // namespace paddock::features
