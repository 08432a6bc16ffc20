#pragma once

#include "core/features/common/prompt_sender.h"

namespace paddock::features {

/// Adds sandbox.send, and follows the terminals of every run from now on.
PromptSender addConversationMethods(rpc::Router& router, Context& context);

} // namespace paddock::features
