#include "core/features/ask/service.h"

#include "core/features/ask/host_command.h"
#include "core/features/ask/kinds.h"
#include "core/features/ask/sandbox_info.h"
#include "core/features/remotes/service.h"
#include "core/supervisor/sandboxes/run.h"

namespace paddock::ask {
namespace {

void serveRun(supervisor::Approvals& approvals, remotes::Service& git, const supervisor::SandboxPtr& sandbox)
{
    auto& questions = sandbox->run()->questions();
    // Its run does not outlive it.
    supervisor::Sandbox* owner = sandbox.get();
    questions.serve<runner::WhatIsAllowed>([&approvals, owner](const auto& /*question*/, const auto& asking) {
        asking.answer({.output = whatIsAllowed(approvals, *owner)});
        return nullptr;
    });
    questions.serve<runner::WhatWasDenied>(
        [&approvals, owner](const runner::WhatWasDenied& question, const auto& asking) {
            asking.answer({.output = whatWasDenied(approvals, *owner, question.latest)});
            return nullptr;
        });
    questions.serve<AgentRequest>([&approvals, &git, owner](const AgentRequest& request, const auto& asking) {
        if (request.kind == "git")
            return git.answer(owner->shared_from_this(), request, asking);
        return plead(approvals, owner->shared_from_this(), request, asking);
    });
}

} // namespace

void serveAgents(supervisor::Services& services, supervisor::Registry& registry,
                 supervisor::Approvals& approvals)
{
    QObject::connect(&registry, &supervisor::Registry::runBegan, &approvals,
                     [&approvals, git = std::make_shared<remotes::Service>(services, approvals)](
                         const supervisor::SandboxPtr& sandbox) { serveRun(approvals, *git, sandbox); });
    approvals.addKind(hostCommandKind(services, registry));
    approvals.addKind(limitKind(services));
}

} // namespace paddock::ask
