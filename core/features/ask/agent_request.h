#pragma once

#include "core/supervisor/approvals/approvals.h"
#include "core/supervisor/sandboxes/run_questions.h"

namespace paddock::ask {

namespace status = runner::status;
using runner::AgentRequest;
using runner::Outcome;

/// Takes a request to the approvals, and answers it. Letting go of the result withdraws it.
supervisor::RunQuestions::Pending plead(supervisor::Approvals& approvals,
                                        const supervisor::SandboxPtr& sandbox,
                                        const AgentRequest& agentRequest,
                                        const supervisor::RunQuestions::Asking<AgentRequest>& asking);

} // namespace paddock::ask
