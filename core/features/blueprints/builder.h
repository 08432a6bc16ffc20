#pragma once

#include "core/setup/blueprint/cache.h"
#include "core/supervisor/lifecycle/lifecycle.h"

#include <deque>

namespace paddock::blueprint {
struct Stage;
}

namespace paddock::blueprints {

struct KeysInWork;

struct Progress {
    std::string build; ///< An id for cancel().
    std::string project;
    std::string blueprint;
    std::string title;    ///< What is being done. Empty while everything is found in the cache.
    std::size_t step = 0; ///< From 1, among the steps of one layer. 0 outside a step.
    std::size_t steps = 0;
    std::string sandbox; ///< In which the step runs.
};

/// Gets blueprints ready for the sandboxes that start from them. It lives on the main loop.
class Builder : public QObject {
    Q_OBJECT

public:
    /// Clears away what an earlier daemon left half built.
    Builder(supervisor::Services& services, supervisor::Registry& registry, supervisor::Lifecycle& lifecycle);

    struct Order {
        supervisor::SandboxRequest request; ///< A result of completeRequest().
        sys::Caller caller;
        bool rebuild = false;
        /// `output` is what was printed since the last call: whole lines that are safe to show. May be empty.
        std::function<void(const Progress& progress, const std::string& output)> onProgress;
        /// Gets the request to pass to Lifecycle::create(), which it should do at once: only what a sandbox
        /// uses is safe from prune().
        loop::Done<supervisor::SandboxRequest> done;
    };
    /// Builds what is not cached, and returns an id for cancel(). Without a blueprint, `done` runs before
    /// this returns.
    std::string prepare(Order order);
    /// `done` gets Code::Cancelled. False if no such build is under way.
    bool cancel(const std::string& build);

    std::vector<Progress> underWay() const;
    const blueprint::Cache& cache() const { return m_cache; }
    /// The ids of what sandboxes use.
    std::set<std::string> used() const;
    /// Removes what Cache::unneeded() names, and says what that was.
    void prune(bool all, const loop::Done<std::vector<blueprint::Cache::Item>>& done);

signals:
    /// A build has begun to make something or has ended, or the cache was pruned.
    void changed();

private:
    struct Build;
    using BuildPtr = std::shared_ptr<Build>;

    void startWaiting();
    void announce(Build& build, const std::string& title);
    Result<> runStageFromWorker(const std::weak_ptr<Build>& build, const blueprint::Stage& stage,
                                const blueprint::Built& below);
    void runStage(const BuildPtr& build, const blueprint::Stage& stage, const blueprint::Built& below,
                  loop::Done<> done);
    void finish(const BuildPtr& build, const Result<blueprint::Built>& built);

    supervisor::Services& m_services;
    supervisor::Registry& m_registry;
    supervisor::Lifecycle& m_lifecycle;
    blueprint::Cache m_cache;
    std::shared_ptr<KeysInWork> m_inWork;
    std::vector<BuildPtr> m_running;
    std::deque<BuildPtr> m_waiting;
    std::atomic<bool> m_closing = false;
};

} // namespace paddock::blueprints
