#include "core/supervisor/sandboxes/run_limits.h"

#include "core/api/types/codec.h"
#include "core/api/types/events.h"
#include "core/supervisor/sandboxes/run.h"
#include "core/supervisor/sandboxes/stored_sandbox.h"

#include <nlohmann/json.hpp>

namespace paddock::supervisor {

using limits::Kind;

RunLimits::RunLimits(Run& run, const boot::Instance& instance, Recorder& recorder, Setup setup)
    : m_run(run), m_cgroup(instance.cgroup()), m_recorder(recorder), m_onAlert(std::move(setup.onAlert)),
      m_monitor({.limits = setup.limits,
                 .group = &m_cgroup,
                 .root = instance.peek(wire::Started::Root),
                 .proc = instance.peek(wire::Started::Proc),
                 .disk = std::move(setup.disk),
                 .diskAtStart = setup.diskAtStart,
                 .onAlert = [this] { m_run.post([this] { deliverAlerts(); }); },
                 .onFailure = [&run](const Error& cause) { run.postFailure(cause); }})
{
    run.restrict(limits::fallbacksFor(setup.limits, m_cgroup));
}

Result<> RunLimits::set(const limits::Limits& limits)
{
    TRY(m_monitor.setLimits(limits));
    m_run.restrict(limits::fallbacksFor(limits, m_cgroup));
    return {};
}

void RunLimits::look()
{
    m_monitor.look();
    deliverAlerts();
}

void RunLimits::deliverAlerts()
{
    for (const auto& alert : m_monitor.takeAlerts()) {
        const api::LimitEvent event{.limit = shownKind(alert.kind),
                                    .level = alert.hit ? api::AlertLevel::Hit : api::AlertLevel::Warning,
                                    .used = alert.used,
                                    .allowed = alert.allowed,
                                    .approximate = alert.approximate,
                                    .message = alert.message};
        m_recorder.record(event);
        m_run.tellAgent("limit", api::encode(event));
        m_onAlert(alert);

        if (alert.hit && (alert.kind == Kind::Disk || alert.kind == Kind::Time)) {
            m_run.stop(alert.kind == Kind::Disk ? EndReason::DiskFull : EndReason::Timeout, alert.message);
            continue;
        }
        m_run.tell(alert.message);
        if (alert.hit && alert.kind != Kind::Cpus)
            m_run.forEachSession([&](session::Session& session) {
                session.suspect(alert.kind == Kind::Memory ? ExitCause::OutOfMemory
                                                           : ExitCause::TooManyProcesses,
                                alert.message);
            });
    }
}

} // namespace paddock::supervisor
