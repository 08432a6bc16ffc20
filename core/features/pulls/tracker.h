#pragma once

#include "core/api/types/pulls.h"
#include "core/base/sys/cancellation.h"
#include "core/supervisor/sandboxes/registry.h"

#include <QTimer>
#include <chrono>

namespace paddock::pulls {

/// Keeps the status of each open pull request current, with one gh at a time. It asks often just after
/// something has happened, and then ever more rarely. It lives on the main loop.
class Tracker : public QObject {
public:
    Tracker(supervisor::Services& services, supervisor::Registry& registry);

    /// Later looks use this environment. A token in it stays in memory, and ends with the daemon.
    void useEnvironment(const supervisor::SandboxPtr& sandbox, const sys::Environment& environment);
    /// Take one before asking the forge, so that a slow answer does not replace a newer one.
    std::uint64_t ticket() { return ++m_tickets; }
    void note(const supervisor::SandboxPtr& sandbox, const api::PullRequestStatus& status,
              std::uint64_t ticket);
    /// Something is about to happen there, as after a push.
    void expectNews(const supervisor::Sandbox& sandbox);

private:
    using Clock = std::chrono::steady_clock;
    struct Entry {
        std::optional<sys::Environment> environment;
        std::uint64_t ticket = 0;
        Clock::time_point lastNews = Clock::now() - std::chrono::minutes(1);
        Clock::time_point due;
    };

    void plan(const supervisor::Sandbox& sandbox);
    void lookAtNext();
    void look(const supervisor::SandboxPtr& sandbox, const sys::Environment& environment);

    supervisor::Services& m_services;
    supervisor::Registry& m_registry;
    std::map<std::string, Entry> m_entries; ///< By the sandbox's id.
    QTimer m_timer;
    sys::Cancellation m_ending;
    std::uint64_t m_tickets = 0;
    bool m_isLooking = false;
};

} // namespace paddock::pulls
