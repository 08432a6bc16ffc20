#pragma once

#include "core/supervisor/protocol/messages.h"
#include "core/supervisor/protocol/orders.h"

namespace paddock::runner {

/// Takes what it can from a hook's JSON, which may be hostile, or cut short.
HookReport readHookReport(HookWord word, const SetHookFields& fields, std::string_view json);

} // namespace paddock::runner
