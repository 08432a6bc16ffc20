#include "core/supervisor/sandboxes/session.h"

#include <QPointer>
#include <algorithm>

namespace paddock::session {
namespace {

/// As the terminal does, since the size comes from the runner.
Size clamped(Size size)
{
    return {std::clamp(size.rows, 1, 500), std::clamp(size.cols, 2, 1000)};
}

} // namespace

Session::Session(std::shared_ptr<backend::RunnerLink> runner, runner::Presence::Command facts,
                 Options options)
    : m_runner(std::move(runner)), m_facts(std::move(facts)), m_prompt(std::move(options.prompt)),
      m_promptIsArgument(options.promptIsArgument)
{
    m_facts.terminal = m_facts.terminal.transform(clamped);
}

void Session::write(std::string bytes, loop::Done<> done, bool asKeys)
{
    if (m_concluded)
        return done(fail(Error::Code::State, "the command has ended"));
    emit typed(bytes);
    m_facts.input += asKeys ? 0 : bytes.size();
    m_runner->call(runner::Write{m_facts.id, std::move(bytes), asKeys},
                   [done = std::move(done)](const Result<runner::Done>& written) {
                       done(written ? Result<>() : fail(written.error()));
                   });
}

void Session::setPaused(bool paused)
{
    if (std::exchange(m_paused, paused) != paused)
        m_runner->send(runner::PauseOutput{m_facts.id, paused});
}

void Session::repaint(std::function<void(const Screen&)> done)
{
    const auto answer = [self = QPointer(this), done = std::move(done)](const Result<Screen>& screen) {
        if (screen)
            done({clamped(screen->size), screen->repaint});
        else
            done(self ? self->m_lastScreen.value_or(Screen{self->terminal().value_or(Size{})}) : Screen{});
    };
    if (m_concluded)
        answer(fail(Error::Code::State, {}));
    else
        m_runner->call(runner::Repaint{m_facts.id}, answer);
}

void Session::markAdopted()
{
    m_adopted = true;
    m_backlog.emplace();
}

std::deque<Chunk> Session::takeBacklog()
{
    if (m_exit)
        m_end.reset();
    return std::exchange(m_backlog, std::nullopt).value_or(std::deque<Chunk>());
}

void Session::take(Chunk piece)
{
    m_facts.output = std::max(m_facts.output, piece.before + piece.bytes.size());
    emit chunk(piece);
    emit output(piece.stream, piece.bytes);
    if (m_backlog)
        m_backlog->push_back(std::move(piece));
}

void Session::take(const runner::CommandNote& note)
{
    using enum runner::CommandNote::Kind;
    switch (note.kind) {
    case Notice:
        emit notice(note.text);
        break;
    case Clipboard:
        emit offersClipboard(note.text);
        break;
    case Bell:
        m_bellWords = note.text;
        m_bells = m_bells % 1'000'000'000 + 1;
        emit rang();
        break;
    case Stopped:
        emit stopped();
        break;
    case WantsKeys:
        emit wantsKeys();
        break;
    }
}

void Session::noteResized(Size size)
{
    if (!m_facts.terminal)
        return;
    m_facts.terminal = clamped(size);
    emit resized(clamped(size));
}

void Session::conclude(Exit exit, std::optional<Screen> screen, backend::Receipt receipt)
{
    m_concluded = true;
    m_ownExit = std::move(exit);
    m_end = std::move(receipt);
    if (screen && m_facts.terminal)
        m_lastScreen = {clamped(screen->size), std::move(screen->repaint)};
}

void Session::finish(Exit exit)
{
    m_exit = std::move(exit);
    emit finished();
    if (!m_backlog)
        m_end.reset();
}

} // namespace paddock::session
