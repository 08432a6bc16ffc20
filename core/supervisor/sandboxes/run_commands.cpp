#include "core/base/text/words.h"
#include "core/supervisor/sandboxes/run.h"

#include <QPointer>
#include <algorithm>
#include <csignal>

namespace paddock::supervisor {

Error Run::endedEarly() const
{
    if (m_ending && m_ending->failure)
        return *m_ending->failure;
    return {Error::Code::State, "the sandbox ended before the command could start"};
}

void Run::prepare(std::move_only_function<Result<>()> work, loop::Done<> done)
{
    if (isEnding())
        return done(fail(endedEarly()));
    m_preparing.push_back(std::move(done));
    m_preparations.run(std::move(work), [self = QPointer(this)](const Result<>& prepared) {
        if (!self || self->isEnding())
            return;
        const auto next = std::move(self->m_preparing.front());
        self->m_preparing.pop_front();
        loop::runFor(self, [&] { next(prepared); });
    });
}

void Run::spawn(wire::Spawn request, const session::Options& options, loop::Done<SessionPtr> done)
{
    if (m_awaitsPresence)
        return done(fail(Error::Code::State, "the sandbox's runner does not answer; `paddock stop` ends it"));
    if (m_suspended)
        return done(fail(Error::Code::State, "the sandbox is suspended; `paddock resume` lets it go on"));
    if (m_commands.size() >= runner::mostCommands)
        return done(fail(Error::Code::Limit, "the sandbox already runs 256 commands; wait for some to end"));
    if (request.argv.empty() ||
        std::ranges::any_of(request.argv, [](const auto& word) { return word.contains('\0'); }))
        return done(fail(Error::Code::Invalid, "a command needs a program, and cannot hold a NUL byte"));
    const std::uint32_t id = request.id = ++m_lastId;
    if (codec::encode(request).size() > wire::spawnMessageLimit)
        return done(fail(Error::Code::Limit, "the command and its environment are larger than 8 MB"));

    const auto session = std::make_shared<session::Session>(
        m_runner,
        runner::Presence::Command{id, sys::randomHex(8), request.argv[0], request.main, options.terminal,
                                  text::nowMs(), 0, 0, options.readsPipe(), options.unattended},
        options);
    const auto early = options.onEarlyNotice
                           ? connect(session.get(), &session::Session::notice, this, options.onEarlyNotice)
                           : QMetaObject::Connection();
    m_commands.emplace(id, Command{session});
    auto handed = request.environment;
    handed.insert(handed.end(), request.argv.begin(), request.argv.end());
    runner::Spawn order{std::move(request), session->id(), session::Streams(options),
                        m_setup.recorder->masks().foundIn(handed)};
    m_runner->call(std::move(order), [this, id, session, early,
                                      done = std::move(done)](const Result<runner::Spawn::Reply>& reply) {
        disconnect(early);
        if (!reply) {
            m_commands.erase(id);
            return done(fail(reply.error()));
        }
        Command& command = m_commands.at(id);
        command.hasStarted = true;
        if (!reply->denied)
            begin(command);
        done(session);
        if (session->terminal())
            emit terminalsChanged();
    });
}

void Run::begin(Command& command)
{
    emit sessionStarted(command.session);
    if (command.session->terminal()) {
        connect(command.session.get(), &session::Session::rang, this, &Run::terminalsChanged);
        connect(command.session.get(), &session::Session::finished, this, &Run::terminalsChanged);
    }
}

Result<> Run::adoptCommands(const runner::Presence& presence)
{
    // Those that have ended are listed too.
    constexpr std::size_t mostListed = 16 * runner::mostCommands;
    const auto isOurs = [](const runner::Presence::Command& command) {
        return command.session.size() == 16 &&
               command.session.find_first_not_of("0123456789abcdef") == std::string::npos;
    };
    if (!std::exchange(m_awaitsPresence, false) || presence.commands.size() > mostListed ||
        !std::ranges::all_of(presence.commands, isOurs))
        return fail(Error::Code::Protocol, "a list of commands that cannot be right");
    m_lastId = presence.lastCommand;
    m_spooledReport = presence.lastReport;
    m_suspended = presence.suspended;
    for (auto facts : presence.commands) {
        facts.started = std::clamp<std::int64_t>(facts.started, 0, text::nowMs());
        Command& command = m_commands[facts.id] = {std::make_shared<session::Session>(m_runner, facts), true};
        command.session->markAdopted();
        begin(command);
    }
    emit present();
    return {};
}

SessionPtr Run::findSession(const std::string& id) const
{
    for (const auto& [number, command] : m_commands)
        if (command.session->id() == id)
            return command.session;
    return nullptr;
}

std::vector<SessionPtr> Run::sessions() const
{
    std::vector<SessionPtr> found;
    for (const auto& [id, command] : m_commands)
        if (command.hasStarted)
            found.push_back(command.session);
    return found;
}

void Run::tell(const std::string& message) const
{
    for (const auto& [id, command] : m_commands)
        emit command.session->notice(message);
}

void Run::endCommand(runner::CommandEnded ended, const backend::Receipt& receipt)
{
    const auto found = m_commands.find(ended.command);
    if (found == m_commands.end() || !found->second.hasStarted)
        return;
    emit commandEnding();
    const SessionPtr session = m_commands.extract(found).mapped().session;
    const session::Exit& said = ended.exit;
    const session::Exit exit{said.code, said.duration, said.cause, said.errorMessage, said.denials};
    session->conclude(exit, std::move(ended.screen), receipt);
    if (!session->isMain())
        return session->finish(exit);
    beginEnding(EndReason::Exited);
    m_lastReports.push_back(receipt);
    if (m_ending)
        std::tie(m_ending->main, m_ending->exit) = std::pair(session, exit);
}

void Run::concludeLost(const Command& command)
{
    const auto [cause, message] =
        m_blame.value_or(std::pair(ExitCause::Lost, "the sandbox ended unexpectedly; its workspace is kept"));
    const session::Exit exit{
        128 + SIGKILL, std::chrono::milliseconds(text::nowMs() - command.session->started()), cause, message};
    command.session->conclude(exit, std::nullopt, nullptr);
    if (!command.session->isMain())
        command.session->finish(exit);
    else if (m_ending)
        std::tie(m_ending->main, m_ending->exit) = std::pair(command.session, exit);
}

} // namespace paddock::supervisor
