#pragma once

#include "core/supervisor/approvals/approvals.h"
#include "core/supervisor/sandboxes/per_run.h"

#include <QObject>
#include <QTimer>

class QFileSystemWatcher;

namespace paddock::presets {
struct Outside;
}

namespace paddock::supervisor {

/// Makes running sandboxes follow their settings: the user's own files as they are edited, and the
/// repository's as it was last trusted. [files], [system], secrets and `ca_file` stay as they were at the
/// start.
class LivePolicy : public QObject {
public:
    LivePolicy(Services& services, Registry& registry, Approvals& approvals);

    /// Reads a sandbox's settings again, gives its gate the new rules and proxy, replaces its policy()
    /// and emits Registry::policyChanged. After a failure the old ones stand. Does nothing if it is not
    /// running.
    void reload(const SandboxPtr& sandbox, const loop::Done<>& done);
    /// Reloads every sandbox of a project, or of all if it is empty, and tells the user of failures.
    void reloadAll(const std::string& project, const std::function<void()>& done);

private:
    void onRunBegan(const SandboxPtr& sandbox);
    void watchFiles();
    Result<> apply(const SandboxPtr& sandbox, const std::shared_ptr<const policy::Policy>& policy,
                   const presets::Outside& outside);

    struct Followed {
        std::vector<std::string> values; ///< Those in force, as "KEY = VALUE", sorted.
        std::uint64_t latest = 0;        ///< The reload that counts, if several overlap.
    };

    Services& m_services;
    Registry& m_registry;
    Approvals& m_approvals;
    PerRun<Followed> m_runs;
    std::uint64_t m_reloads = 0;
    QFileSystemWatcher* m_watcher = nullptr;
    QTimer m_settled;
};

} // namespace paddock::supervisor
