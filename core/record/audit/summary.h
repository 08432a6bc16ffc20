#pragma once

#include "core/base/text/json.h"

namespace paddock::audit {

/// An event of any kind in one short line that is safe to show, without its time or its kind.
std::string summarize(const Json& event);

/// Whether the event is about something that was refused.
bool isRefusal(const Json& event);

} // namespace paddock::audit
