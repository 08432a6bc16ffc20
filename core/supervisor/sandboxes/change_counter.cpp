#include "core/supervisor/sandboxes/change_counter.h"

#include "core/supervisor/sandboxes/limit_enforcer.h"

namespace paddock::supervisor {
namespace {

/// A sandbox that seems dormant can still write a little, and the project can change under it.
constexpr int pollsSkippedWhileDormant = 4;

} // namespace

ChangeCounter::ChangeCounter(Registry& registry) : m_registry(registry)
{
    m_timer.setInterval(1000);
    connect(&m_timer, &QTimer::timeout, this, &ChangeCounter::pollRunning);
    connect(&registry, &Registry::removed, this,
            [this](const Sandbox& sandbox) { m_polls.erase(sandbox.record.id); });
    connect(&registry, &Registry::changed, this, [this](const Sandbox& sandbox) {
        if (sandbox.run && !m_timer.isActive())
            m_timer.start();
    });
    for (const auto& sandbox : registry.sandboxes())
        if (sandbox->record.state == State::Interrupted)
            recount(sandbox);
}

void ChangeCounter::recount(const SandboxPtr& sandbox, const std::function<void()>& then)
{
    sandbox->withReview([](review::Review& review) { return review.countChanges(); },
                        [this, sandbox, then](const Result<std::size_t>& count) {
                            sandbox->record.changes = count.value_or(sandbox->record.changes);
                            ++sandbox->revision;
                            m_registry.save(*sandbox);
                            if (then)
                                then();
                        });
}

void ChangeCounter::pollRunning()
{
    using Clock = std::chrono::steady_clock;
    if (std::ranges::none_of(m_registry.sandboxes(),
                             [](const SandboxPtr& sandbox) { return sandbox->run != nullptr; }))
        m_timer.stop();
    for (const auto& sandbox : m_registry.sandboxes()) {
        const auto began = Clock::now();
        if (!sandbox->run || m_polls[sandbox->record.id].due > began)
            continue;
        Poll& poll = m_polls[sandbox->record.id];
        if (const LimitEnforcer* guard = LimitEnforcer::of(*sandbox);
            guard && guard->isDormant() && poll.skipped++ < pollsSkippedWhileDormant)
            continue;
        poll.skipped = 0;
        poll.due = Clock::time_point::max();
        // A large workspace is looked at less often, so that looking never takes a tenth of the time.
        const auto rest = [this, sandbox, began] {
            if (!sandbox->removed)
                m_polls[sandbox->record.id].due = began + (Clock::now() - began) * 10;
        };
        sandbox->withReview([](review::Review& review) { return review.fingerprint(); },
                            [this, sandbox, rest](const Result<std::uint64_t>& now) {
                                if (now && !sandbox->removed &&
                                    std::exchange(m_polls[sandbox->record.id].fingerprint, *now) != *now)
                                    recount(sandbox, rest);
                                else
                                    rest();
                            });
    }
}

} // namespace paddock::supervisor
