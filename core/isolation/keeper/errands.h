#pragma once

#include "core/isolation/keeper/messages.h"

namespace paddock::keeper {

/// Answers a runner's request, which is hostile. What may take long gets a thread of its own; with too many
/// under way, the answer's socket is only closed.
Result<> runErrand(wire::Message message, const StartRunner& terms);

} // namespace paddock::keeper
