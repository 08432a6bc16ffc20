#pragma once

#include "core/supervisor/sandboxes/run.h"
#include "core/supervisor/turns/turns.h"

#include <QTimer>
#include <chrono>

namespace paddock::features {

/// Tells from an agent's terminal what its hooks leave out: that it was interrupted, or that its question
/// has gone. An agent draws all the while it works, so silence means that it does not. It belongs to the
/// session, and does nothing between turns.
class TurnWatch : public QObject {
public:
    /// `ready` is that of agents::Manners.
    TurnWatch(supervisor::Turns& turns, supervisor::Registry& registry, const supervisor::SandboxPtr& sandbox,
              session::Session& session, std::vector<std::string> ready);

private:
    using Clock = std::chrono::steady_clock;

    void noteChange(const supervisor::Sandbox& sandbox);
    void noteKeys(const std::string& bytes);
    void noteLife();
    void wake();
    void tick();
    void checkQuestion();
    void checkSilence();
    void judgeSilence();
    void whetherReady(std::function<void(bool)> then);
    /// Drops the answer if anything has happened meanwhile that could outdate it.
    template <typename Then>
    auto unlessOutdated(Then then);

    supervisor::Turns& m_turns;
    std::weak_ptr<supervisor::Sandbox> m_sandbox;
    session::Session& m_session;
    std::vector<std::string> m_ready;
    api::Activity m_activity = api::Activity::Idle;
    std::int64_t m_turn = 0;
    std::uint64_t m_changes = 0;
    Clock::time_point m_changed;
    Clock::time_point m_lastLife;
    std::optional<Clock::time_point> m_key; ///< One that may have cut the turn short.
    std::pair<std::uint64_t, std::uint64_t> m_trafficAndProgram;
    QTimer m_timer;
};

} // namespace paddock::features
