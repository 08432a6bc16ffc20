#pragma once

#include "core/supervisor/sandboxes/registry.h"

#include <QTimer>

namespace paddock::supervisor {

/// Keeps each sandbox's count of changes and its revision fresh while it runs.
class ChangeCounter : public QObject {
public:
    explicit ChangeCounter(Registry& registry);

    /// Counts now, as after an export. `then` runs when the sandbox is up to date.
    void recount(const SandboxPtr& sandbox, const std::function<void()>& then = {});

private:
    struct Poll {
        std::optional<std::uint64_t> fingerprint;
        std::chrono::steady_clock::time_point due;
        int skipped = 0;
    };
    void pollRunning();

    Registry& m_registry;
    QTimer m_timer;
    std::map<std::string, Poll> m_polls; ///< By the sandbox's id.
};

} // namespace paddock::supervisor
