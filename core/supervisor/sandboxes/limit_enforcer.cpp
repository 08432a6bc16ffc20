#include "core/supervisor/sandboxes/limit_enforcer.h"

#include "core/api/types/events.h"
#include "core/supervisor/sandboxes/run.h"

#include <nlohmann/json.hpp>

namespace paddock::supervisor {

using limits::Kind;

LimitEnforcer::LimitEnforcer(Registry& registry, Sandbox& sandbox, limits::DiskMeter disk,
                             std::optional<limits::DiskMeter::Measure> diskAtStart)
    : m_registry(registry), m_sandbox(sandbox)
{
    Run& run = *sandbox.run;
    const boot::Instance& instance = run.instance();
    sandbox.alerts.clear();
    sandbox.record.approximate.clear();
    for (const Kind kind : limits::approximateWith(instance.cgroup()))
        sandbox.record.approximate.emplace_back(nameOf(kind));
    run.restrict(limits::fallbacksFor(sandbox.record.limits, instance.cgroup()));

    m_monitor = std::make_unique<limits::Monitor>(limits::Monitor::Setup{
        sandbox.record.limits, &instance.cgroup(), instance.peek(wire::Started::Root),
        instance.peek(wire::Started::Proc), std::move(disk), diskAtStart,
        [this] { QMetaObject::invokeMethod(this, &LimitEnforcer::deliverAlerts, Qt::QueuedConnection); }});
    run.onProgramStart([monitor = m_monitor.get()] { monitor->poke(); });
    connect(&run, &Run::sessionStarted, this, [this](session::Session& session) {
        connect(&session, &session::Session::output, this, [this] {
            if (m_monitor)
                m_monitor->poke();
        });
    });
    connect(&run, &Run::commandEnding, this, [this] {
        m_monitor->look();
        deliverAlerts();
    });
    connect(&run, &Run::ended, this, [this] { m_monitor.reset(); });
    connect(&run, &Run::closing, this, [this] { m_monitor.reset(); });
}

LimitEnforcer* LimitEnforcer::of(const Sandbox& sandbox)
{
    return sandbox.run ? sandbox.run->findChild<LimitEnforcer*>() : nullptr;
}

bool LimitEnforcer::isDormant() const
{
    return m_monitor && m_monitor->isDormant();
}

Result<> LimitEnforcer::setLimits(const limits::Limits& limits)
{
    TRY(m_monitor->setLimits(limits));
    m_sandbox.run->restrict(limits::fallbacksFor(limits, m_sandbox.run->instance().cgroup()));
    return {};
}

void LimitEnforcer::deliverAlerts()
{
    if (!m_monitor)
        return;
    Run& run = *m_sandbox.run;
    for (const auto& alert : m_monitor->takeAlerts()) {
        const api::LimitEvent event{.limit = api::named<api::LimitKind>(nameOf(alert.kind)).value(),
                                    .level = alert.hit ? api::AlertLevel::Hit : api::AlertLevel::Warning,
                                    .used = alert.used,
                                    .allowed = alert.allowed,
                                    .approximate = alert.approximate,
                                    .message = alert.message};
        m_sandbox.recorder->record(event);
        run.tellAgent("limit", api::encode(event));
        m_sandbox.alerts.insert_or_assign(alert.kind, alert);
        emit m_registry.changed(m_sandbox);

        if (alert.hit && (alert.kind == Kind::Disk || alert.kind == Kind::Time)) {
            run.stop(alert.kind == Kind::Disk ? "disk-full" : "timeout", alert.message);
            continue;
        }
        run.tell(alert.message);
        if (alert.hit && alert.kind != Kind::Cpus)
            run.forEachSession([&](session::Session& session) {
                session.suspect(alert.kind == Kind::Memory ? "out-of-memory" : "too-many-processes",
                                alert.message);
            });
    }
}

Json limitsJson(const Sandbox& sandbox)
{
    const limits::Limits& limits = sandbox.record.limits;
    return {{"memory", limits.memory},
            {"cpus", limits.cpus},
            {"processes", limits.processes},
            {"disk", limits.disk},
            {"time_ms", limits.time ? Json(limits.time->count()) : Json()},
            {"approximate", sandbox.record.approximate}};
}

} // namespace paddock::supervisor
