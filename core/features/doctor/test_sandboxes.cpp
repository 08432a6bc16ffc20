#include "core/features/doctor/test_sandboxes.h"

#include "core/supervisor/sandboxes/preparation.h"

#include <condition_variable>

namespace paddock::doctor {
namespace {

/// Only ends a probe that hangs. It is far more than the slowest machine needs.
constexpr auto probePatience = std::chrono::minutes(3);
constexpr std::size_t mostOutput = 16 << 10;

void collect(const supervisor::SessionPtr& session, const loop::Done<Outcome>& done)
{
    auto* running = session.get();
    const auto output = std::make_shared<std::string>();
    QObject::connect(running, &session::Session::output, running,
                     [output](session::Stream, const std::string& bytes) {
                         output->append(bytes, 0, mostOutput - output->size());
                     });
    QObject::connect(running, &session::Session::finished, running,
                     [running, output, done] { done(Outcome{*running->exit(), *output}); });
}

} // namespace

TestSandboxes::TestSandboxes(supervisor::Services& services, std::stop_token stop)
    : m_services(services), m_stop(std::move(stop)), m_registry(services), m_approvals(services, m_registry),
      m_lifecycle(services, m_registry, m_approvals)
{}

template <typename T>
Result<T> TestSandboxes::await(std::function<void(loop::Done<T>)> start)
{
    struct Slot {
        std::mutex mutex;
        std::condition_variable_any filled;
        std::optional<Result<T>> result;
    };
    const auto slot = std::make_shared<Slot>();
    m_services.workers.toMain([slot, start = std::move(start)] {
        const loop::Done<T> done = [slot](Result<T> result) {
            const std::scoped_lock lock(slot->mutex);
            slot->result = std::move(result);
            slot->filled.notify_one();
        };
        if (const auto begun = sys::catching([&] { start(done); }); !begun)
            done(fail(begun.error()));
    });
    std::unique_lock lock(slot->mutex);
    if (!slot->filled.wait(lock, m_stop, [&] { return slot->result.has_value(); }))
        return fail(Error::Code::Cancelled, "the daemon is stopping");
    return std::move(*slot->result);
}

Result<supervisor::StoredSandbox> TestSandboxes::open(supervisor::SandboxRequest request,
                                                      const sys::Caller& caller)
{
    TRY(close());
    request.idle = true;
    const auto complete = TRY(supervisor::completeRequest(m_services, std::move(request), caller));
    return await<supervisor::StoredSandbox>([=, this](const loop::Done<supervisor::StoredSandbox>& done) {
        m_caller = caller;
        m_sandbox = m_lifecycle.create(complete, caller, {}, [done](const auto& started) {
            done(started ? Result<supervisor::StoredSandbox>(started->sandbox->stored())
                         : fail(started.error()));
        });
    });
}

Result<Outcome> TestSandboxes::run(const std::vector<std::string>& command)
{
    return await<Outcome>([=, this](const loop::Done<Outcome>& done) {
        if (!m_sandbox)
            return done(fail(Error::Code::State, "no sandbox is open"));
        m_lifecycle.exec(m_sandbox, m_caller, command, {{.timeout = probePatience}},
                         [done](const auto& started) {
                             if (started)
                                 collect(started->session, done);
                             else
                                 done(fail(started.error()));
                         });
    });
}

Result<std::int32_t> TestSandboxes::askRunner(const confinement::Attempt& attempt)
{
    return await<std::int32_t>([=, this](const loop::Done<std::int32_t>& done) {
        if (!m_sandbox || !m_sandbox->liveRun())
            return done(fail(Error::Code::State, "no sandbox is open"));
        m_sandbox->run()->runner().call(runner::MakeAttempt{attempt}, done);
    });
}

Result<> TestSandboxes::close()
{
    return await<void>([this](const loop::Done<>& done) {
        const auto sandbox = std::exchange(m_sandbox, nullptr);
        if (!sandbox)
            return done({});
        m_lifecycle.remove(sandbox, {.force = true},
                           [&services = m_services, sandbox, done](const Result<>&) {
                               services.workers.run(
                                   [&services, project = sandbox->project()] {
                                       return services.workspaces.dropCaches(project);
                                   },
                                   [&services, done](const Result<>& dropped) {
                                       services.flushStore([done, dropped] { done(dropped); });
                                   });
                           });
    });
}

} // namespace paddock::doctor
