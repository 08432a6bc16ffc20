#pragma once

#include "core/base/loop/unfinished.h"
#include "core/supervisor/lifecycle/lifecycle.h"

#include <QTimer>
#include <deque>

namespace paddock::blueprints {
class Builder;
}

namespace paddock::automation {

/// What a pool is asked to be.
struct PoolPlan {
    std::string name;
    std::size_t size = 1;
    supervisor::SandboxRequest request; ///< A result of completeRequest(), with no name and no command.
    sys::Caller caller;
};

/// Someone who waits for a sandbox of a pool.
struct Taker {
    /// Never: the sandbox goes when its first command ends. IfChanged: it is stopped then.
    supervisor::Keep keep = supervisor::Keep::Always;
    std::function<bool()> isWaiting;
    loop::Done<supervisor::SandboxPtr> done;
};

/// Keeps some unused sandboxes running, and replaces each one that is taken, used or lost. Its members are
/// throw-away sandboxes until they are taken, so a daemon that dies leaves none behind.
class Pool : public QObject {
    Q_OBJECT

public:
    Pool(supervisor::Registry& registry, supervisor::Lifecycle& lifecycle, blueprints::Builder& builder,
         PoolPlan plan);

    const PoolPlan& plan() const { return m_plan; }
    const std::deque<supervisor::SandboxPtr>& ready() const { return m_ready; }
    std::size_t taken() const { return m_taken; }
    /// Why the last start failed, until one succeeds.
    const std::optional<Error>& failure() const { return m_failure; }

    /// Answers at once if one is ready, and else when the next has started or has failed to.
    void take(Taker taker);
    void resize(std::size_t size);
    /// Replaces the members, so that they hold the project and the policy as they are now.
    void refresh();
    /// Removes the members, and starts no more.
    void close();

signals:
    void changed();

private:
    void fill();
    void onStarted(const Result<supervisor::Started>& started);
    void serve();
    void dropUnfit();
    void release(const supervisor::SandboxPtr& member, supervisor::Keep keep);
    void discard(const supervisor::SandboxPtr& member);

    supervisor::Registry& m_registry;
    supervisor::Lifecycle& m_lifecycle;
    blueprints::Builder& m_builder;
    PoolPlan m_plan;
    std::deque<supervisor::SandboxPtr> m_ready;
    std::deque<Taker> m_takers;
    bool m_starting = false;
    bool m_startIsStale = false;
    std::size_t m_taken = 0;
    std::optional<Error> m_failure;
    QTimer m_retry; ///< Its interval doubles with each failure in a row.
    std::shared_ptr<void> m_unfinished = loop::markUnfinished("a pool");
};

/// All pools. They last as long as the daemon, because they start sandboxes with their maker's environment,
/// which is never stored.
class Pools : public QObject {
    Q_OBJECT

public:
    Pools(supervisor::Registry& registry, supervisor::Lifecycle& lifecycle, blueprints::Builder& builder)
        : m_registry(registry), m_lifecycle(lifecycle), m_builder(builder)
    {}

    const std::vector<std::unique_ptr<Pool>>& all() const { return m_pools; }
    Result<Pool*> find(const std::string& name) const;
    Result<Pool*> create(PoolPlan plan);
    void remove(Pool& pool);

signals:
    void changed();

private:
    supervisor::Registry& m_registry;
    supervisor::Lifecycle& m_lifecycle;
    blueprints::Builder& m_builder;
    std::vector<std::unique_ptr<Pool>> m_pools;
};

} // namespace paddock::automation
