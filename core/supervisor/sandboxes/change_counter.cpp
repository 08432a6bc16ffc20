#include "core/supervisor/sandboxes/change_counter.h"

#include "core/files/review/routing.h"
#include "core/supervisor/sandboxes/run.h"

namespace paddock::supervisor {
namespace {

/// A sandbox that seems dormant can still write a little, and the project can change under it.
constexpr int pollsSkippedWhileDormant = 4;

/// The review has it, since it changes together with a branch. The sandbox's row is a copy for listings,
/// which a crash or an earlier release may have left behind.
void followDestination(const SandboxPtr& sandbox)
{
    using Destinations = std::map<std::string, std::string>;
    sandbox->withFilesAsTheyAre(
        [](Files& files) -> Result<Destinations> {
            Destinations all;
            auto& review = *TRY(files.review());
            for (auto* each : TRY(repositoriesOf(review)))
                all[each->context().prefix] = TRY(each->destination());
            return all;
        },
        [sandbox](const Result<Destinations>& all) {
            if (all && !sandbox->isRemoved())
                for (const auto& [repository, branch] : *all)
                    sandbox->setDestination(repository, branch);
        });
}

} // namespace

ChangeCounter::ChangeCounter(Registry& registry) : m_registry(registry)
{
    m_timer.setInterval(1000);
    connect(&m_timer, &QTimer::timeout, this, &ChangeCounter::pollRunning);
    connect(&registry, &Registry::removed, this,
            [this](const Sandbox& sandbox) { m_polls.erase(sandbox.id()); });
    connect(&registry, &Registry::changed, this, [this](const Sandbox& sandbox) {
        if (sandbox.run() && !m_timer.isActive())
            m_timer.start();
    });
    for (const auto& sandbox : registry.sandboxes()) {
        if (sandbox->state() == State::Interrupted)
            recount(sandbox);
        else if (sandbox->stored().exports > 0)
            followDestination(sandbox);
    }
}

void ChangeCounter::recount(const SandboxPtr& sandbox, const std::function<void()>& then)
{
    followDestination(sandbox);
    sandbox->withFilesAsTheyAre(
        [](Files& files) -> Result<std::size_t> { return TRY(files.review())->countChanges(); },
        [sandbox, then](const Result<std::size_t>& count) {
            sandbox->noteFilesChanged(count ? std::optional(*count) : std::nullopt);
            if (then)
                then();
        });
}

void ChangeCounter::pollRunning()
{
    using Clock = std::chrono::steady_clock;
    if (std::ranges::none_of(m_registry.sandboxes(),
                             [](const SandboxPtr& sandbox) { return sandbox->run() != nullptr; }))
        m_timer.stop();
    for (const auto& sandbox : m_registry.sandboxes()) {
        const auto began = Clock::now();
        if (!sandbox->run() || m_polls[sandbox->id()].due > began)
            continue;
        Poll& poll = m_polls[sandbox->id()];
        if (sandbox->run()->isDormant() && poll.skipped++ < pollsSkippedWhileDormant)
            continue;
        poll.skipped = 0;
        sandbox->run()->askDormancy();
        poll.due = Clock::time_point::max();
        // A large workspace is looked at less often, so that looking never takes a tenth of the time.
        const auto rest = [this, sandbox, began] {
            if (!sandbox->isRemoved())
                m_polls[sandbox->id()].due = began + (Clock::now() - began) * 10;
        };
        sandbox->withFilesAsTheyAre(
            [](Files& files) -> Result<std::uint64_t> { return TRY(files.review())->fingerprint(); },
            [this, sandbox, rest](const Result<std::uint64_t>& now) {
                if (now && !sandbox->isRemoved() &&
                    std::exchange(m_polls[sandbox->id()].fingerprint, *now) != *now)
                    recount(sandbox, rest);
                else
                    rest();
            });
    }
}

} // namespace paddock::supervisor
