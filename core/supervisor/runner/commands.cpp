#include "core/supervisor/runner/commands.h"

#include "core/api/types/failed_start.h"
#include "core/base/sys/exceptions.h"
#include "core/base/text/bytes.h"
#include "core/isolation/wire/socket_messages.h"

#include <csignal>
#include <poll.h>
#include <sys/wait.h>

namespace paddock::runner {
namespace {

Error spawnError(const wire::SpawnFailed& failure, const std::string& program, const std::string& folder)
{
    using Stage = wire::SpawnFailed::Stage;
    if (failure.stage == Stage::Folder)
        return {Error::Code::Invalid,
                "the folder " + text::visible(folder) + " is not in the sandbox; start from one that is"};
    if (failure.stage == Stage::Program && (failure.errnum == ENOENT || failure.errnum == ENOTDIR))
        return {Error::Code::NotFound,
                "the command \"" + text::visible(program) +
                    "\" was not found in the sandbox; check its name, or install it and put it on your PATH"};
    return api::cannotRun(failure.errnum, program);
}

} // namespace

Commands::Commands(Loop& loop, Uplink& uplink, sys::UniqueFd init, Handlers handlers)
    : m_loop(loop), m_uplink(uplink), m_handlers(std::move(handlers)),
      m_init(std::move(init), wire::replyLimit),
      m_readable(loop, m_init.fd(), POLLIN, [this] { readFromInit(); }),
      m_writable(loop, m_init.fd(), POLLOUT, [this] { flushToInit(); })
{
    m_readable.setEnabled(true);
}

void Commands::spawn(Spawn order, const Call& call)
{
    const std::uint32_t id = m_lastId = order.request.id;
    auto command = std::make_unique<Command>(
        m_loop, m_uplink, order,
        Command::Hooks{[this, id](int number) { tellInit(wire::Signal{id, number}); }, m_handlers.onOutput});
    command->describeStreams(order.request);
    m_masks.names.merge(order.masks.names);
    m_running.emplace(id, Running{std::move(command), order.request.folder, call});
    tellInit(order.request);
}

Command* Commands::find(std::uint32_t id) const
{
    const auto found = m_running.find(id);
    return found == m_running.end() ? nullptr : found->second.command.get();
}

void Commands::forEach(const std::function<void(Command&)>& visit) const
{
    for (const auto& [id, running] : m_running)
        visit(*running.command);
}

void Commands::tell(const std::string& message) const
{
    forEach([&](Command& command) { command.note(CommandNote::Kind::Notice, message); });
}

Presence Commands::describe()
{
    Presence presence{.lastCommand = m_lastId};
    forEach([&](const Command& command) { presence.commands.push_back(command.facts()); });
    for (const auto& [report, facts] : m_ended)
        if (m_uplink.spool().holds(report))
            presence.commands.push_back(facts);
    return presence;
}

void Commands::forgetDaemon()
{
    for (const auto& [id, running] : m_running) {
        running.command->setPaused(false);
        if (running.starting)
            running.command->signal(wire::Signal::killTree);
    }
}

void Commands::makeSockets(std::uint16_t listenOn, OnSockets done)
{
    if (!m_readable.isEnabled())
        return done(fail(Error::Code::State, "the sandbox has stopped"));
    m_socketAskers.push_back(std::move(done));
    tellInit(wire::MakeSockets{listenOn});
}

void Commands::flushToInit()
{
    // If init has gone, reading finds that out.
    m_writable.setEnabled(!m_init.flush().value_or(true));
}

void Commands::stopReading()
{
    m_readable = {};
    m_writable = {};
}

void Commands::readFromInit()
{
    // Denials that the gate posted before the command ended belong in its result.
    m_loop.runPosted();
    // A bounded number, since init could be made to talk for ever.
    for (int round = 0; round < 64 && m_readable.isEnabled(); ++round) {
        auto message = m_init.tryReceive();
        if (message && !*message)
            return;
        if (!message || !handle(**message)) {
            stopReading();
            return m_handlers.broken();
        }
    }
}

Result<> Commands::handle(wire::Message& message)
{
    if (message.kind == wire::Kind::SpawnFailed) {
        onSpawnFailed(TRY(message.as<wire::SpawnFailed>()));
    } else if (message.kind == wire::Kind::Exited) {
        const auto exited = TRY(message.as<wire::Exited>());
        onExited(exited.id, exited.status);
    } else if (message.kind == wire::Kind::SocketsMade && !m_socketAskers.empty()) {
        const int errnum = TRY(message.as<wire::SocketsMade>()).errnum;
        const auto done = std::move(m_socketAskers.front());
        m_socketAskers.pop_front();
        if (errnum != 0)
            done(fail(Error::system(errnum, "opening a port in the sandbox")));
        else
            done(std::move(message.fds));
    } else if (message.kind == wire::Kind::Stopped) {
        if (Command* command = find(TRY(message.as<wire::Stopped>()).id))
            command->noteStopped();
    } else {
        return onSpawned(TRY(message.as<wire::Spawned>()).id, std::move(message.fds));
    }
    return {};
}

Result<> Commands::onSpawned(std::uint32_t id, Fds fds)
{
    const auto found = m_running.find(id);
    if (found == m_running.end() || !found->second.starting)
        return fail(Error::Code::Protocol, "init started something that nobody asked for");
    TRY(found->second.command->adopt(std::move(fds)));
    found->second.starting->reply<Spawn::Reply>({});
    found->second.starting.reset();
    return {};
}

void Commands::onSpawnFailed(const wire::SpawnFailed& failure)
{
    const auto found = m_running.find(failure.id);
    if (found == m_running.end() || !found->second.starting)
        return;
    const Call call = *found->second.starting;
    const Running failed = std::move(m_running.extract(found).mapped());
    const Presence::Command& facts = failed.command->facts();
    session::Exit exit = failed.command->conclude(W_EXITCODE(api::cannotRunStatus, 0));
    if (facts.main || exit.denials.empty() || failure.errnum != EPERM) {
        call.reply<Spawn::Reply>(fail(spawnError(failure, facts.program, failed.folder)));
    } else {
        // A denial is the command's outcome, which its caller can act on.
        exit.cause = session::ExitCause::Denied;
        exit.errorMessage = "the command was denied: " + exit.denials.back().reason;
        call.reply<Spawn::Reply>(Spawn::Reply{.denied = true});
    }
    // Also for a later daemon, to which it was described as running.
    reportEnd(*failed.command, std::move(exit));
}

void Commands::onExited(std::uint32_t id, int status)
{
    m_handlers.beforeEnd();
    const auto found = m_running.find(id);
    if (found == m_running.end())
        return;
    // It stays listed while its last output is passed on, so that it is ended even if that throws.
    const session::Exit exit = found->second.command->conclude(status);
    Running ended = std::move(m_running.extract(found).mapped());
    if (ended.starting)
        ended.starting->reply<Spawn::Reply>(
            fail(Error::Code::State, "the command ended before it could start"));
    reportEnd(*ended.command, exit);
    if (ended.command->facts().main)
        return m_handlers.mainEnded(exit);
    m_lingering.push_back(std::move(ended.command));
    std::erase_if(m_lingering, [](const auto& command) { return !command->hasOpenOutput(); });
}

void Commands::reportEnd(const Command& command, session::Exit exit)
{
    std::erase_if(m_ended, [this](const auto& ended) { return !m_uplink.spool().holds(ended.first); });
    const auto screen = sys::catching([&] { return command.screen(); }).value_or(std::nullopt);
    m_ended[m_uplink.report(CommandEnded{command.facts().id, std::move(exit), screen})] = command.facts();
    // The end of the run follows that of the main command.
    if (!command.facts().main)
        m_uplink.flush();
}

void Commands::concludeAll(const Error& cause)
{
    const std::string message = "the sandbox ended unexpectedly; its workspace is kept";
    for (const auto& done : std::exchange(m_socketAskers, {}))
        done(fail(Error::Code::State, "the sandbox has stopped"));
    for (const auto& entry : std::exchange(m_running, {})) {
        Command& command = *entry.second.command;
        if (entry.second.starting)
            entry.second.starting->reply<Spawn::Reply>(fail(cause));
        command.blame(session::ExitCause::Lost, message);
        const session::Exit unread{
            .code = 128 + SIGKILL, .cause = session::ExitCause::Lost, .errorMessage = message};
        reportEnd(command, sys::catching([&] { return command.conclude(SIGKILL); }).value_or(unread));
    }
}

} // namespace paddock::runner
