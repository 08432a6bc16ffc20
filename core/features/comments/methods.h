#pragma once

#include "core/features/common/prompt_sender.h"

namespace paddock::features {

void addCommentMethods(rpc::Router& router, Context& context, PromptSender sendPrompt);

} // namespace paddock::features
