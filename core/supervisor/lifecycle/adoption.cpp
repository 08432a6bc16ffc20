#include "core/supervisor/approvals/hosts.h"
#include "core/supervisor/lifecycle/lifecycle.h"
#include "core/supervisor/lifecycle/owners.h"

namespace paddock::supervisor {

void Lifecycle::adoptAll(const loop::Token& pending)
{
    for (const auto& sandbox : m_registry.sandboxes()) {
        if (!sandbox->hasSurvivor())
            continue;
        sandbox->adoptRun(
            [this, weak = std::weak_ptr(sandbox)](const Ending& ending) { onEnded(weak.lock(), ending); });
        Run* run = sandbox->run();
        connect(run, &Run::present, run, [this, run, waiting = pending]() mutable {
            const auto sessions = run->sessions();
            m_adopted.insert(m_adopted.end(), sessions.begin(), sessions.end());
            waiting.reset();
            awaitOwners(*run, *this, [this](const SessionPtr& session) {
                session->takeBacklog();
                std::erase(m_adopted, session);
            });
        });
        loop::runFor(run, [&] {
            run->notes().forbidPorts(m_services.forbiddenPorts);
            run->runner().send(runner::SetForbiddenPorts{m_services.forbiddenPorts});
            updateGateRules(m_approvals, *sandbox);
            m_approvals.attend(*sandbox);
            emit m_registry.runBegan(sandbox);
            m_approvals.resumeGrants(sandbox);
        });
    }
}

void Lifecycle::prepareRestart(const std::function<void()>& done)
{
    m_closing = true;
    const auto waiting = loop::whenReleased(*this, done);
    for (const auto& sandbox : std::vector(m_registry.sandboxes())) {
        sandbox->whenSettled([this, weak = std::weak_ptr(sandbox), waiting] {
            const SandboxPtr settled = weak.lock();
            if (settled->run() && !settled->outlastsDaemon())
                stop(settled, [waiting] {});
            else
                settled->afterFileWork([waiting] {});
        });
    }
}

} // namespace paddock::supervisor
