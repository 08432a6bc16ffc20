#include "core/supervisor/sandboxes/run.h"

#include "core/base/sys/cancellation.h"
#include "core/record/database/tables.h"
#include "core/supervisor/protocol/wording.h"

#include <QPointer>
#include <future>
#include <nlohmann/json.hpp>

namespace paddock::supervisor {
namespace {

using namespace std::chrono_literals;

/// A runner kills its sandbox after a second. One that hangs or lies is not waited for.
constexpr auto killAfter = 3s;
constexpr auto killRunnerAfter = 10s;
/// While it rebuilds a large folder, which would be left half moved, it gets that time again so often.
constexpr int mostReprieves = 12;

} // namespace

Run::Run(Services& services, backend::Backend& backend, Setup setup)
    : m_services(services), m_backend(backend), m_setup(std::move(setup)),
      m_runner(backend.connect(services.workers, {this, std::bind_front(&Run::handle, this),
                                                  std::bind_front(&Run::onLost, this)})),
      m_questions(std::make_shared<RunQuestions>(m_runner)), m_preparations(services.workers),
      m_awaitsPresence(m_setup.adopted)
{
    if (m_setup.adopted)
        m_recordedReport = database::readPosition(services.store.reader, m_setup.sandbox, m_setup.id)
                               .value_or(std::nullopt)
                               .value_or(0);
}

Run::~Run()
{
    if (!isReleased())
        *m_state = State::Finished;
    m_runner->close(endedEarly());
    m_questions->withdrawAll();
    m_kept.clear();
}

void Run::release()
{
    *m_state = State::Released;
    m_backend.release();
    m_runner->close({Error::Code::State, "the daemon is restarting"});
}

void Run::tellAgent(std::string_view kind, Json fields) const
{
    m_runner->send(runner::TellAgent{runner::agentEventLine(kind, std::move(fields))});
}

void Run::askDormancy()
{
    if (!std::exchange(m_asksDormancy, true))
        m_runner->call(runner::IsDormant{}, [this](const Result<bool>& dormant) {
            m_asksDormancy = false;
            m_dormant = dormant.value_or(false);
        });
}

void Run::setSuspended(bool suspended, loop::Done<> done)
{
    m_suspended = suspended;
    m_runner->call(runner::Suspend{suspended},
                   [this, done = std::move(done)](const Result<runner::Done>& set) {
                       done(set || isEnding() ? Result<>() : fail(set.error()));
                   });
}

std::function<Result<std::shared_ptr<void>>()> Run::freezer()
{
    using Hold = Result<std::shared_ptr<void>>;
    const auto ask = [&workers = m_services.workers,
                      self = QPointer(this)](const std::shared_ptr<std::promise<Hold>>& promise) {
        if (!self)
            return promise->set_value(nullptr);
        const std::uint64_t number = ++self->m_lastHold;
        const auto thaw = [&workers, self, number](void*) {
            workers.toMain([self, number] {
                if (self)
                    self->m_runner->send(runner::Thaw{number});
            });
        };
        self->m_runner->call(
            runner::Freeze{number}, [run = self.data(), promise, thaw](const Result<runner::Done>& frozen) {
                // Once the run ends there is nothing to hold.
                promise->set_value(frozen || run->isEnding() ? Hold(std::shared_ptr<void>(nullptr, thaw))
                                                             : fail(frozen.error()));
            });
    };
    return [&workers = m_services.workers, ask, state = m_state]() -> Hold {
        auto promise = std::make_shared<std::promise<Hold>>();
        auto held = promise->get_future();
        workers.toMain([ask, promise = std::move(promise)] { ask(promise); });
        // The main loop may have ended.
        while (*state == State::Running && held.wait_for(50ms) != std::future_status::ready)
            TRY(sys::checkCancelled());
        if (*state == State::Released)
            return fail(Error::Code::State, "the daemon is restarting");
        return *state == State::Running ? held.get() : nullptr;
    };
}

void Run::beginEnding(EndReason reason)
{
    if (m_ending)
        return;
    m_ending = {reason};
    QTimer::singleShot(killAfter, this, [this] { m_backend.kill(); });
    awaitRunner(mostReprieves);
}

void Run::awaitRunner(int reprieves)
{
    QTimer::singleShot(killRunnerAfter, this, [this, reprieves] {
        if (reprieves > 0 && m_backend.mayBeRenaming())
            return awaitRunner(reprieves - 1);
        m_backend.killRunner();
        finish();
    });
}

void Run::stop(EndReason reason, const std::string& message)
{
    if (m_ending)
        return;
    beginEnding(reason);
    m_blame = {ExitCause::Stopped, message};
    m_runner->send(runner::Stop{reason, message});
}

void Run::abort(const Error& cause)
{
    beginEnding(EndReason::Interrupted);
    if (m_ending && !m_ending->failure)
        m_ending->failure = cause;
    if (!m_blame)
        m_blame = {ExitCause::Lost, cause.message() + ", and ended the sandbox; its workspace is kept"};
    m_runner->send(runner::Abort{cause});
    m_backend.kill();
}

void Run::onLost(const Error& cause)
{
    if (*m_state != State::Running)
        return;
    m_backend.killRunner();
    abort(cause.errnum() == EPIPE
              ? Error(Error::Code::System, "paddock-runner died")
              : Error(cause.code(), "paddock-runner broke its protocol (" + cause.message() + ')'));
    finish();
}

// Queued, since the end destroys the run, and with it the link that is calling.
void Run::finish()
{
    if (*m_state != State::Running)
        return;
    *m_state = State::Finished;
    m_backend.kill();
    m_runner->close(endedEarly());
    m_services.workers.toMain([self = QPointer(this)] {
        if (self && !self->isReleased())
            self->conclude();
    });
}

// From here on nothing may keep the run from ending, so each step that calls out has its own boundary.
void Run::conclude()
{
    loop::runFor(this, [this] { m_questions->withdrawAll(); });
    for (const auto& entry : std::exchange(m_commands, {}))
        loop::runFor(this, [&] { concludeLost(entry.second); });
    for (const auto& done : std::exchange(m_preparing, {}))
        loop::runFor(this, [&] { done(fail(endedEarly())); });
    loop::runFor(this, [this] { emit ended(); });
    std::exchange(m_setup.onEnded, {})(m_ending.value_or(Ending{}));
}

} // namespace paddock::supervisor
