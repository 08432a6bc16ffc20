#include "core/features/automation/pools.h"

#include "core/base/text/bytes.h"
#include "core/features/blueprints/builder.h"

#include <QPointer>
#include <algorithm>

namespace paddock::automation {
namespace {

using supervisor::Keep;
using supervisor::SandboxPtr;

constexpr std::size_t longestPoolName = 48;
/// While others are ready, a taker's command starts before the pool competes with it for the cores.
constexpr std::chrono::milliseconds headStart{20};
constexpr std::chrono::milliseconds firstRetry{500};
constexpr std::chrono::milliseconds slowestRetry = std::chrono::minutes(5);

bool isFit(const SandboxPtr& member)
{
    return !member->isRemoved() && member->liveRun() && member->state() == supervisor::State::Running;
}

} // namespace

Pool::Pool(supervisor::Registry& registry, supervisor::Lifecycle& lifecycle, blueprints::Builder& builder,
           PoolPlan plan)
    : m_registry(registry), m_lifecycle(lifecycle), m_builder(builder), m_plan(std::move(plan))
{
    m_plan.request.switches.pool = m_plan.name;
    m_plan.request.spec.freshHome = true;
    m_plan.request.spec.keep = Keep::Never;
    m_retry.setSingleShot(true);
    connect(&m_retry, &QTimer::timeout, this, &Pool::fill);
    const auto onChange = [this](const supervisor::Sandbox& sandbox) {
        if (sandbox.switches().pool == m_plan.name)
            QMetaObject::invokeMethod(this, &Pool::serve, Qt::QueuedConnection);
    };
    connect(&registry, &supervisor::Registry::changed, this, onChange);
    connect(&registry, &supervisor::Registry::removed, this, onChange);
    connect(&registry, &supervisor::Registry::used, this, [this](const SandboxPtr& sandbox) {
        if (std::erase(m_ready, sandbox) == 0)
            return;
        release(sandbox, Keep::Always);
        serve();
    });
    fill();
}

void Pool::take(Taker taker)
{
    m_takers.push_back(std::move(taker));
    // The taker may have mended what failed, and should not wait out the pause.
    m_retry.stop();
    serve();
}

void Pool::resize(std::size_t size)
{
    m_plan.size = size;
    for (; m_ready.size() > size; m_ready.pop_front())
        discard(m_ready.front());
    serve();
}

void Pool::refresh()
{
    for (const auto& member : std::exchange(m_ready, {}))
        discard(member);
    m_startIsStale = m_starting;
    m_retry.stop();
    serve();
}

void Pool::close()
{
    for (const auto& taker : std::exchange(m_takers, {}))
        taker.done(fail(Error::Code::State, "the pool \"" + m_plan.name + "\" was removed"));
    resize(0);
}

/// One start at a time, so that refilling takes little from the sandboxes that are at work.
void Pool::fill()
{
    if (m_starting || m_retry.isActive() || m_ready.size() >= m_plan.size)
        return;
    m_starting = true;
    supervisor::SandboxRequest request = m_plan.request;
    request.spec.name = m_plan.name + '-' + sys::randomHex(4);
    const auto started = [self = QPointer(this),
                          &lifecycle = m_lifecycle](const Result<supervisor::Started>& outcome) {
        if (self)
            self->onStarted(outcome);
        else if (outcome)
            lifecycle.stop(outcome->sandbox, [] {});
    };
    const auto start = [self = QPointer(this), started](const Result<supervisor::SandboxRequest>& ready) {
        if (!ready)
            started(fail(ready.error()));
        else if (self)
            self->m_lifecycle.create(*ready, self->m_plan.caller, {}, started);
    };
    m_builder.prepare({.request = std::move(request), .caller = m_plan.caller, .done = start});
}

void Pool::onStarted(const Result<supervisor::Started>& started)
{
    m_starting = false;
    const bool stale = std::exchange(m_startIsStale, false);
    if (!started) {
        m_retry.start(m_failure ? std::min(m_retry.intervalAsDuration() * 2, slowestRetry) : firstRetry);
        m_failure = started.error();
        for (const auto& taker : std::exchange(m_takers, {}))
            taker.done(fail(started.error()));
    } else if (stale || m_ready.size() >= m_plan.size) {
        discard(started->sandbox);
    } else {
        m_failure.reset();
        m_ready.push_back(started->sandbox);
    }
    serve();
}

void Pool::serve()
{
    dropUnfit();
    while (!m_takers.empty() && !m_ready.empty()) {
        const Taker taker = std::move(m_takers.front());
        m_takers.pop_front();
        if (!taker.isWaiting())
            continue;
        const SandboxPtr member = m_ready.front();
        m_ready.pop_front();
        release(member, taker.keep);
        if (!m_ready.empty() && !m_failure)
            m_retry.start(headStart);
        taker.done(member);
    }
    QMetaObject::invokeMethod(this, &Pool::fill, Qt::QueuedConnection);
    emit changed();
}

void Pool::dropUnfit()
{
    for (const auto& member : std::deque(m_ready)) {
        if (!isFit(member)) {
            std::erase(m_ready, member);
            discard(member);
        }
    }
}

void Pool::release(const SandboxPtr& member, Keep keep)
{
    ++m_taken;
    member->leavePool(keep);
    if (keep == Keep::Always)
        return;
    // Queued, so that the command's result is on its way before the sandbox ends.
    auto* const run = member->run();
    connect(run, &supervisor::Run::commandEnding, run, [run] { run->stop(); }, Qt::QueuedConnection);
}

void Pool::discard(const SandboxPtr& member)
{
    // A throw-away sandbox goes by itself when it stops.
    m_lifecycle.stop(member, [] {});
}

Result<Pool*> Pools::find(const std::string& name) const
{
    for (const auto& pool : m_pools)
        if (pool->plan().name == name)
            return pool.get();
    return fail(Error::Code::NotFound,
                "there is no pool \"" + text::visible(name) + "\"; `paddock pool ls` lists them");
}

Result<Pool*> Pools::create(PoolPlan plan)
{
    if (plan.name.size() > longestPoolName || !supervisor::isValidName(plan.name))
        return fail(Error::Code::Invalid,
                    "a pool's name has up to " + std::to_string(longestPoolName) +
                        " letters, digits, dots, dashes and underscores, and starts with a letter or digit");
    if (find(plan.name))
        return fail(Error::Code::Exists,
                    "there is a pool \"" + plan.name + "\" already; remove it, or choose another name");
    Pool* const pool =
        m_pools.emplace_back(std::make_unique<Pool>(m_registry, m_lifecycle, m_builder, std::move(plan)))
            .get();
    connect(pool, &Pool::changed, this, &Pools::changed);
    emit changed();
    return pool;
}

void Pools::remove(Pool& pool)
{
    pool.close();
    std::erase_if(m_pools, [&](const auto& owned) { return owned.get() == &pool; });
    emit changed();
}

} // namespace paddock::automation
