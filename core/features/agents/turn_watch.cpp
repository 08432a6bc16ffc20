#include "core/features/agents/turn_watch.h"

#include "core/setup/agents/keystrokes.h"

#include <QPointer>
#include <algorithm>

namespace paddock::features {
namespace {

using namespace std::chrono_literals;
using api::Activity;

constexpr auto betweenChecks = 500ms;
constexpr auto silenceAfterKey = 3s;
/// After an error, or a prompt that another hook has blocked.
constexpr auto silenceWithoutKey = 10s;
/// An agent that still draws by then has taken the key for something else.
constexpr auto effectOfKey = 10s;
/// A question is reported before it is drawn.
constexpr auto timeToAsk = 5s;

} // namespace

template <typename Then>
auto TurnWatch::unlessOutdated(Then then)
{
    return [self = QPointer(this), changes = m_changes, then = std::move(then)](const auto&... answer) {
        if (!self || self->m_session.exit() || self->m_sandbox.expired() ||
            !self->m_sandbox.lock()->liveRun())
            return;
        if (self->m_changes == changes)
            then(answer...);
        else
            self->wake();
    };
}

TurnWatch::TurnWatch(supervisor::Turns& turns, supervisor::Registry& registry,
                     const supervisor::SandboxPtr& sandbox, session::Session& session,
                     std::vector<std::string> ready)
    : QObject(&session), m_turns(turns), m_sandbox(sandbox), m_session(session), m_ready(std::move(ready))
{
    m_timer.setSingleShot(true);
    connect(&m_timer, &QTimer::timeout, this, &TurnWatch::tick);
    connect(&registry, &supervisor::Registry::changed, this, &TurnWatch::noteChange);
    connect(&session, &session::Session::typed, this, &TurnWatch::noteKeys);
    connect(&session, &session::Session::output, this, &TurnWatch::noteLife);
    connect(sandbox->run(), &supervisor::Run::hookReported, this, &TurnWatch::noteLife);
    noteChange(*sandbox);
}

void TurnWatch::noteChange(const supervisor::Sandbox& sandbox)
{
    if (&sandbox != m_sandbox.lock().get())
        return;
    const supervisor::TaskStatus& task = sandbox.stored().task;
    if (task.activity == m_activity && task.turns == m_turn)
        return;
    // The key that has closed a question may have ended the turn with it.
    if (m_activity != Activity::Asks || task.activity != Activity::Working || task.turns != m_turn ||
        m_ready.empty())
        m_key.reset();
    std::tie(m_activity, m_turn) = std::pair(task.activity, task.turns);
    ++m_changes;
    m_changed = Clock::now();
    noteLife();
}

void TurnWatch::noteKeys(const std::string& bytes)
{
    const auto keys = agents::readKeystrokes(bytes, 0);
    const bool asks = m_activity == Activity::Asks;
    if (asks && m_ready.empty() && keys.enters && !keys.cancels)
        return supervisor::Turns::noteAnswered(m_sandbox.lock());
    if (keys.cancels || (asks && keys.any && !m_ready.empty())) {
        m_key = Clock::now();
        noteLife();
    }
}

void TurnWatch::noteLife()
{
    m_lastLife = Clock::now();
    wake();
}

void TurnWatch::wake()
{
    const bool isBusy = m_activity == Activity::Working || m_activity == Activity::Asks;
    if (isBusy && (m_key || !m_ready.empty()) && !m_timer.isActive())
        m_timer.start(betweenChecks);
}

void TurnWatch::tick()
{
    const auto sandbox = m_sandbox.lock();
    if (!sandbox || !sandbox->liveRun() || m_session.exit())
        return;
    if (sandbox->run()->isSuspended())
        return m_key.reset();
    if (m_activity == Activity::Asks && !m_ready.empty())
        return checkQuestion();
    if (m_key && m_lastLife - *m_key > effectOfKey)
        m_key.reset();
    if (Clock::now() - m_lastLife < betweenChecks)
        return wake();
    // A checkpoint has the agent stand still.
    sandbox->afterFileWork(unlessOutdated([this, asked = Clock::now()] {
        return Clock::now() - asked > betweenChecks ? noteLife() : checkSilence();
    }));
}

void TurnWatch::whetherReady(std::function<void(bool)> then)
{
    m_session.glance(m_ready,
                     unlessOutdated([then = std::move(then)](const Result<runner::Glance::Reply>& glance) {
                         then(glance && glance->isReady);
                     }));
}

void TurnWatch::checkQuestion()
{
    whetherReady([this](bool ready) {
        if (ready && (m_key || Clock::now() - m_changed > timeToAsk))
            supervisor::Turns::noteAnswered(m_sandbox.lock());
        else if (ready)
            wake();
    });
}

void TurnWatch::checkSilence()
{
    const auto compare = [this](std::uint64_t traffic,
                                const Result<runner::ListProcesses::Reply>& processes) {
        std::pair<std::uint64_t, std::uint64_t> signs{traffic, m_trafficAndProgram.second};
        for (const auto& process : processes.value_or(runner::ListProcesses::Reply()))
            signs.second = std::max(signs.second, process.started);
        return std::exchange(m_trafficAndProgram, signs) == signs ? judgeSilence() : noteLife();
    };
    m_sandbox.lock()->run()->runner().call(
        runner::Measure{}, unlessOutdated([this, compare](const Result<runner::Measure::Reply>& measured) {
            m_sandbox.lock()->run()->runner().call(
                runner::ListProcesses{},
                unlessOutdated(std::bind_front(compare, measured ? measured->received : 0)));
        }));
}

void TurnWatch::judgeSilence()
{
    if (Clock::now() - m_lastLife < (m_key ? silenceAfterKey : silenceWithoutKey))
        return wake();
    if (m_key)
        return m_turns.interrupt(m_sandbox.lock());
    whetherReady([this](bool ready) {
        if (ready && Clock::now() - m_lastLife >= silenceWithoutKey)
            m_turns.interrupt(m_sandbox.lock());
    });
}

} // namespace paddock::features
