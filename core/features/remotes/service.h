#pragma once

#include "core/supervisor/approvals/approvals.h"
#include "core/supervisor/sandboxes/per_run.h"

namespace paddock::remotes {

class RunFetchers;

/// The daemon's side of git-remote-paddock, which calls `paddock-ask git VERB URL WORD...`.
class Service {
public:
    using Asking = supervisor::RunQuestions::Asking<runner::AgentRequest>;

    /// Adds the kinds "fetch" and "push".
    Service(supervisor::Services& services, supervisor::Approvals& approvals);

    /// Letting go of the result withdraws the request, and ends the git that works on it.
    supervisor::RunQuestions::Pending answer(const supervisor::SandboxPtr& sandbox,
                                             const runner::AgentRequest& request, const Asking& asking);

private:
    supervisor::Services& m_services;
    supervisor::Approvals& m_approvals;
    supervisor::PerRun<RunFetchers> m_runs;
};

} // namespace paddock::remotes
