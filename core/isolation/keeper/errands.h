#pragma once

#include "core/isolation/keeper/messages.h"

namespace paddock::keeper {

/// Answers a runner's request on a thread of its own, since a lookup may take long. The request is hostile.
/// With too many under way, the answer's socket is only closed.
Result<> runErrand(wire::Message message, const std::string& rootsFolder);

} // namespace paddock::keeper
