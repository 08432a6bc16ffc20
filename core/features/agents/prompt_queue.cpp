#include "core/features/agents/prompt_queue.h"

#include "core/api/types/tasks.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/setup/agents/invocation.h"
#include "core/setup/agents/keystrokes.h"

#include <QPointer>
#include <algorithm>

namespace paddock::features {
namespace {

using namespace std::chrono_literals;
using api::Activity;

constexpr const char* queueNote = "prompts";
constexpr std::size_t mostQueued = 20;
/// A terminal that hands over whole lines drops what goes beyond this.
constexpr std::size_t longestTypedLine = 4095;
constexpr std::size_t longestShortPaste = 500;

constexpr auto betweenLooks = 100ms;
/// An Enter that follows a paste more closely is taken for part of it.
constexpr auto calm = 300ms;
/// Agents draw their input before they know whether they have to ask something first.
constexpr auto calmAfterStart = 1500ms;
/// For a terminal that is never calm, and for a program that may report nothing.
constexpr auto shortPatience = 3s;
/// A screen that stands still for this long waits for the user.
constexpr auto standstill = 15s;
constexpr auto longPatience = 120s;

/// `text` is free of control characters, which could end the paste.
std::string asPaste(std::string text)
{
    std::ranges::replace(text, '\n', '\r');
    return "\x1b[200~" + text + "\x1b[201~";
}

/// A line or less in each paste. One that ended in a picture's name would become an attachment.
std::string inShortPastes(std::string_view text)
{
    constexpr std::array pictures{"png", "jpg", "jpe", "gif", "web", "bmp"};
    std::string keys;
    for (std::size_t length = 1; !text.empty(); ++length) {
        const std::string_view rest = text.substr(length);
        const bool isFull = length >= longestShortPaste && !rest.empty() && (rest.front() & 0xc0) != 0x80;
        if (rest.empty() || isFull || text[length - 1] == '\n' ||
            (text[length - 1] == '.' &&
             std::ranges::count(pictures, text::lowerAscii(rest.substr(0, 3))) > 0)) {
            keys += asPaste(std::string(text.substr(0, std::exchange(length, 0))));
            text = rest;
        }
    }
    return keys;
}

/// Whether an Enter was passed over, or has only added a line, as happens while an agent is short of time.
bool isStillInInput(const std::vector<std::string>& pasted, const std::vector<std::string>& rows)
{
    constexpr std::string_view cursor = "{cursor}";
    if (rows == pasted || rows.size() != pasted.size() || rows.empty())
        return rows == pasted;
    const std::string& before = pasted[rows.size() / 2];
    const auto last = text::trim(std::string_view(before).substr(0, before.find(cursor)));
    std::size_t row = rows.size() / 2;
    if (rows[row] != cursor)
        return false;
    while (row > 0 && (rows[row].empty() || rows[row] == cursor))
        --row;
    return !last.empty() && rows[row] == last;
}

std::unexpected<Error> refusal(const supervisor::Sandbox& sandbox, const std::string& cause)
{
    return fail(Error::Code::State, "the agent in \"" + sandbox.name() + "\" " + cause);
}

} // namespace

PromptQueue::PromptQueue(supervisor::Registry& registry, supervisor::Sandbox& sandbox,
                         supervisor::SessionPtr session, std::optional<agents::Profile> profile)
    : m_sandbox(sandbox), m_session(std::move(session)),
      m_reportsPrompts(profile && !profile->reports.prompt.empty()),
      m_manners(profile ? std::move(profile->terminal) : agents::Manners()),
      m_hasReported(m_session->isAdopted())
{
    using supervisor::Run;
    Run* run = sandbox.run();
    m_timer.setSingleShot(true);
    connect(&m_timer, &QTimer::timeout, this, &PromptQueue::step);
    connect(&registry, &supervisor::Registry::changed, this, [this](const supervisor::Sandbox& changed) {
        if (&changed == &m_sandbox)
            wake();
    });
    connect(m_session.get(), &session::Session::output, this, [this] {
        m_lastOutput = Clock::now();
        wake();
    });
    connect(m_session.get(), &session::Session::typed, this, [this](const std::string& bytes) {
        m_unentered = agents::readKeystrokes(bytes, m_unentered).unentered;
        wake();
    });
    connect(run, &Run::hookReported, this, [this](const runner::HookReport& report) {
        m_hasReported = true;
        // Later, so that the sender is told of the new turn.
        if (report.word == runner::HookWord::Working && m_stage != Stage::Waiting && m_enters > 0)
            QTimer::singleShot(0, this, [this] {
                if (m_enters > 0)
                    finish({});
            });
    });
    connect(run, &Run::ended, this, &PromptQueue::giveUp);

    for (auto& text :
         run->notes().recall<std::vector<std::string>>(queueNote).value_or(std::vector<std::string>()))
        m_prompts.push_back({.text = std::move(text), .stays = true});
    if (!m_session->prompt().empty())
        m_prompts.push_back({.text = m_session->prompt(), .stays = true});
    if (m_session->promptIsArgument()) {
        m_enters = 1;
        begin(Stage::Entered);
    }
    store();
    wake();
}

void PromptQueue::add(std::string text, loop::Done<> done)
{
    if (m_prompts.size() >= mostQueued)
        return done(
            fail(Error::Code::Limit, "20 prompts are waiting already; let the agent take them first"));
    if (m_prompts.empty())
        m_since = Clock::now();
    m_prompts.push_back({std::move(text), std::move(done)});
    wake();
}

void PromptQueue::awaitFirst(loop::Done<> done)
{
    if (m_prompts.empty())
        return done({});
    m_prompts.front().done = std::move(done);
}

void PromptQueue::wake()
{
    if (!m_prompts.empty() && !m_timer.isActive())
        m_timer.start(betweenLooks);
}

bool PromptQueue::isQuietFor(Clock::duration time) const
{
    return Clock::now() - m_lastOutput >= time;
}

bool PromptQueue::isReady(const Glance& glance) const
{
    if (m_manners.ready.empty() || m_session->readsPipe())
        return m_unentered == 0;
    return glance.isReady;
}

void PromptQueue::step()
{
    const supervisor::Run* run = m_sandbox.liveRun();
    if (m_prompts.empty() || m_awaitsRunner || !run)
        return;
    if (run->isSuspended()) {
        m_since = m_lastOutput = Clock::now();
        return releaseSenders({});
    }
    if (m_stage == Stage::Waiting && (activity() == Activity::Working || activity() == Activity::Asks)) {
        m_since = Clock::now();
        return releaseSenders(
            activity() == Activity::Working
                ? Result<>()
                : refusal(m_sandbox, "is asking a question; answer it in the terminal first"));
    }
    m_awaitsRunner = true;
    // A checkpoint has the agent stand still, which says nothing about its screen.
    m_sandbox.afterFileWork([self = QPointer(this), asked = Clock::now(), before = activity()] {
        if (!self)
            return;
        self->m_awaitsRunner = false;
        const bool hasPaused = Clock::now() - asked > calm;
        if (hasPaused)
            self->m_since = self->m_lastOutput = Clock::now();
        if (hasPaused || self->activity() != before)
            self->wake();
        else
            self->look();
    });
}

void PromptQueue::look()
{
    m_awaitsRunner = true;
    m_session->glance(m_manners.ready,
                      [self = QPointer(this), before = activity()](const Result<Glance>& glance) {
                          if (!self)
                              return;
                          self->m_awaitsRunner = false;
                          if (!glance || self->m_prompts.empty())
                              return;
                          if (self->activity() != before)
                              self->wake();
                          else if (self->m_stage == Stage::Waiting)
                              self->awaitInput(*glance);
                          else if (self->m_stage == Stage::Pasted)
                              self->awaitEcho(*glance);
                          else
                              self->awaitTurn(*glance);
                      });
}

void PromptQueue::awaitInput(const Glance& glance)
{
    const auto waited = Clock::now() - m_since;
    if (isReady(glance)) {
        // An agent may draw its input before it asks for pastes, and would then not see where the prompt
        // ends.
        if (!m_manners.ready.empty() && !glance.takesPastes && !m_hasReported && !isQuietFor(standstill))
            return wake();
        const bool isCalm = m_session->readsPipe() || isQuietFor(m_hasReported ? calm : calmAfterStart);
        return isCalm || waited > (m_hasReported ? shortPatience : standstill) ? type(glance) : wake();
    }
    const bool isStuck = m_hasReported || m_manners.ready.empty()
                             ? waited > shortPatience
                             : waited > longPatience || (!glance.isBlank && isQuietFor(standstill));
    if (!isStuck)
        return wake();
    releaseSenders(refusal(m_sandbox,
                           "does not show an empty input, so it is asking something or you have begun "
                           "to type there; see to that in its terminal first"));
}

void PromptQueue::type(const Glance& glance)
{
    std::string text = agents::withoutControls(m_prompts.front().text);
    if (!m_manners.ready.empty())
        text = agents::asPlainWords(std::move(text));
    if (glance.takesPastes && !m_session->readsPipe())
        return write(m_manners.shortPastes ? inShortPastes(text) : asPaste(text), Stage::Pasted);
    // It would take each line for a prompt of its own, or for the answer to a question.
    std::ranges::replace(text, '\n', ' ');
    if (text.size() > longestTypedLine && !m_session->readsPipe())
        return finish(fail(Error::Code::Limit,
                           "this program reads lines, which a terminal cuts at 4,095 bytes; "
                           "put the prompt in a file of the project, and name that"));
    write(text + (m_session->readsPipe() ? '\n' : '\r'), Stage::Entered);
}

void PromptQueue::awaitEcho(const Glance& glance)
{
    const auto waited = Clock::now() - m_since;
    if (activity() == Activity::Asks)
        return finish(refusal(m_sandbox, "began to ask a question, so the prompt was typed but not entered"));
    if (!m_manners.ready.empty() && (isReady(glance) || glance.isBlank)) {
        if (waited <= standstill)
            return wake();
        // An agent that builds its input anew, as after reading a conversation, drops what was in it.
        if (isReady(glance) && !std::exchange(m_prompts.front().wasDropped, true))
            return type(glance);
        return finish(refusal(m_sandbox, "did not take the prompt; look at its terminal"));
    }
    if (waited < calm || (!isQuietFor(calm) && waited < shortPatience))
        return wake();
    m_pasted = glance.rows;
    write("\r", Stage::Entered);
}

void PromptQueue::awaitTurn(const Glance& glance)
{
    constexpr int mostEnters = 4;
    const auto waited = Clock::now() - m_since;
    if (!m_reportsPrompts)
        return waited > shortPatience ? finish({}) : wake();
    const bool wasTyped = !m_pasted.empty() && !m_manners.ready.empty();
    if (wasTyped && m_enters < mostEnters && waited > shortPatience && activity() != Activity::Asks &&
        isStillInInput(m_pasted, glance.rows))
        return write("\r", Stage::Entered);
    if (waited < standstill || (waited < longPatience && (glance.isBlank || !isQuietFor(standstill))))
        return wake();
    finish(wasTyped && !isReady(glance)
               ? refusal(m_sandbox, "has the prompt, but has not begun with it; look at its terminal")
               : Result<>());
}

void PromptQueue::write(std::string bytes, Stage next)
{
    m_enters += next == Stage::Entered ? 1 : 0;
    begin(next);
    store();
    m_awaitsRunner = true;
    m_session->write(std::move(bytes), [self = QPointer(this)](const Result<>& written) {
        if (!self)
            return;
        self->m_awaitsRunner = false;
        self->m_since = Clock::now();
        if (!written && self->m_stage != Stage::Waiting)
            self->finish(refusal(self->m_sandbox, "takes no input: " + written.error().message()));
        self->wake();
    });
}

void PromptQueue::begin(Stage stage)
{
    m_stage = stage;
    m_since = Clock::now();
}

void PromptQueue::finish(const Result<>& outcome)
{
    const Prompt prompt = std::move(m_prompts.front());
    m_prompts.pop_front();
    m_enters = 0;
    m_pasted.clear();
    begin(Stage::Waiting);
    store();
    if (prompt.done)
        prompt.done(outcome);
    else if (!outcome)
        m_sandbox.addNotice("A prompt was not sent, because " + text::visible(outcome.error().message()) +
                            ". It was: " + text::visible(m_sandbox.recorder()->mask(prompt.text)));
    wake();
}

void PromptQueue::releaseSenders(const Result<>& outcome)
{
    std::vector<std::pair<loop::Done<>, Result<>>> answers;
    for (Prompt& prompt : m_prompts) {
        prompt.stays = prompt.stays || outcome.has_value();
        if (prompt.done)
            answers.emplace_back(std::exchange(prompt.done, {}), prompt.stays ? Result<>() : outcome);
    }
    if (answers.empty())
        return;
    std::erase_if(m_prompts, [](const Prompt& prompt) { return !prompt.stays; });
    store();
    for (const auto& [done, answer] : answers)
        done(answer);
}

void PromptQueue::giveUp()
{
    // A program that says nothing of its turns may have ended because it has done this one.
    if (m_stage == Stage::Entered && !m_reportsPrompts)
        finish({});
    while (!m_prompts.empty())
        finish(refusal(m_sandbox, "ended before it took the prompt"));
}

void PromptQueue::store()
{
    // One that has been typed is not typed again by the next daemon.
    std::vector<std::string> waiting;
    for (std::size_t at = m_stage == Stage::Waiting ? 0 : 1; at < m_prompts.size(); ++at)
        if (m_prompts[at].stays)
            waiting.push_back(m_prompts[at].text);
    if (const supervisor::Run* run = m_sandbox.liveRun(); run && waiting.empty())
        run->notes().forget(queueNote);
    else if (run)
        run->notes().keep(queueNote, waiting);
    m_sandbox.replaceNotice(api::SandboxSend::queuedNotice,
                            waiting.empty() ? ""
                                            : text::count(waiting.size(), "prompt") +
                                                  ", as soon as the agent is ready for more.");
}

} // namespace paddock::features
