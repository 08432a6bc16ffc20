#include "core/supervisor/backend/capabilities.h"

#include "core/policy/model/command_rules.h"

namespace paddock::backend {

Result<> Capabilities::require(const policy::Policy& policy) const
{
    const auto refusal = [&](const std::string& what, const policy::Origin& origin) {
        return fail(Error::Code::Unsupported,
                    name + " cannot " + what + " (" + origin.words() + "), so nothing was started");
    };
    if (const auto& rules = policy.commands; !holdsCommands && policy::restrictsCommands(rules))
        return refusal("hold or deny commands", !rules.deny.empty()  ? rules.deny.front().origin
                                                : !rules.ask.empty() ? rules.ask.front().origin
                                                                     : rules.byDefault.origin);
    if (!passesDevices && !policy.files.devices.empty())
        return refusal("pass devices in", policy.files.devices.front().origin);
    if (!nestsNamespaces && policy.system.nestedNamespaces.value)
        return refusal("allow nested namespaces", policy.system.nestedNamespaces.origin);
    if (!nestsNamespaces && policy.system.containers.value)
        return refusal("run containers", policy.system.containers.origin);
    return {};
}

} // namespace paddock::backend
