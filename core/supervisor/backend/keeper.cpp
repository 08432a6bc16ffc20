#include "core/supervisor/backend/keeper.h"

#include "core/base/sys/files.h"
#include "core/base/sys/runner_protocol.h"
#include "core/base/sys/sockets.h"
#include "core/network/http/authority.h"

#include <algorithm>
#include <csignal>
#include <unistd.h>

namespace paddock::backend {
namespace {

constexpr int keeperPatienceMs = 30000;

} // namespace

Keeper::Keeper(sys::Child process, sys::UniqueFd socket)
    : m_process(std::move(process)), m_channel(std::move(socket), keeper::daemonMessageLimit)
{
    // One that has been stopped must not stall the main loop for long.
    const timeval patience{.tv_sec = 5};
    ::setsockopt(m_channel.fd(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
}

Result<std::shared_ptr<Keeper>> Keeper::start()
{
    const std::string program = TRY(sys::siblingProgram("paddock-keeper"));
    auto sockets = TRY(sys::makeSocketPair());
    auto process =
        TRY(sys::spawn({.argv = {program}, .fds = {-1, -1, 2, sockets.second.get()}, .newSession = true}));
    return std::shared_ptr<Keeper>(new Keeper(std::move(process), std::move(sockets.first)));
}

Result<Keeper::Linked> Keeper::startRunner(std::shared_ptr<Keeper> keeper, int users,
                                           std::vector<std::uint16_t> forbiddenPorts)
{
    // If this fails, reading says why.
    ignore(keeper->m_channel.send(wire::Kind::Keeper,
                                  codec::encode(keeper::FromDaemon(keeper::StartRunner{
                                      http::systemRootsFolder(), std::move(forbiddenPorts)})),
                                  std::vector{users}));
    return link(std::move(keeper));
}

Result<std::shared_ptr<Keeper>> Keeper::startAlone()
{
    auto keeper = TRY(start());
    TRY(keeper->awaitGreeting());
    return keeper;
}

Result<Keeper::Linked> Keeper::adopt(const std::string& socketPath)
{
    auto socket = TRY(sys::connectUnix(socketPath));
    std::shared_ptr<Keeper> keeper(new Keeper({}, std::move(socket)));
    keeper->m_socketPath = socketPath;
    return link(std::move(keeper));
}

Result<wire::Message> Keeper::receive()
{
    auto message = m_channel.receive(keeperPatienceMs);
    return message ? std::move(message) : fail(message.error().during("talking to paddock-keeper"));
}

Result<> Keeper::awaitGreeting()
{
    auto greeting = TRY(receive());
    if (!m_process && !greeting.fds.empty())
        m_process = {0, std::move(greeting.fds.front())};
    if (TRY(greeting.as<keeper::Greeting>()).protocol != sys::runnerProtocol) {
        m_process.signal(SIGKILL);
        return fail(Error::Code::Unsupported,
                    "Paddock was upgraded, and this daemon cannot work with the new runner; "
                    "when your sandboxes are done, run `paddock daemon restart`");
    }
    return {};
}

Result<Keeper::Linked> Keeper::link(std::shared_ptr<Keeper> keeper)
{
    TRY(keeper->awaitGreeting());
    for (;;) {
        auto message = TRY(keeper->receive());
        auto said = TRY(codec::decode<keeper::ToDaemon>(message.payload));
        if (auto* note = std::get_if<keeper::Keep>(&said)) {
            keeper->m_recalled[note->key] = {std::move(note->bytes), std::move(message.fds)};
            continue;
        }
        if (const auto* error = std::get_if<Error>(&said))
            return fail(*error);
        message.fds.resize(3);
        keeper->m_runnerPid = std::get<keeper::Linked>(said).runnerPid;
        keeper->m_runner = std::move(message.fds[1]);
        return Linked{std::move(keeper), std::move(message.fds[0]), std::move(message.fds[2])};
    }
}

// With a note missing, the next daemon would believe what no longer holds. So the sandbox ends instead.
Result<> Keeper::tell(const keeper::FromDaemon& message, const std::vector<int>& fds)
{
    if (m_channel.fd() < 0)
        return {};
    auto sent = m_channel.send(wire::Kind::Keeper, codec::encode(message), fds);
    if (!sent)
        m_process.signal(SIGKILL);
    return sent;
}

void Keeper::keepBytes(const std::string& key, std::string bytes, const std::vector<int>& fds)
{
    const std::scoped_lock lock(m_mutex);
    if (!m_socketPath.empty() || m_channel.fd() < 0)
        return ignore(tell(keeper::Keep{key, std::move(bytes)}, fds));
    Note& note = m_unsent[key] = {std::move(bytes)};
    for (const int fd : fds)
        note.fds.push_back(sys::duplicate(fd).value());
}

void Keeper::forget(const std::string& key)
{
    const std::scoped_lock lock(m_mutex);
    m_unsent.erase(key);
    if (!m_socketPath.empty())
        ignore(tell(keeper::Forget{key}));
}

std::vector<Keeper::Note> Keeper::take(const std::string& prefix)
{
    const std::scoped_lock lock(m_mutex);
    std::vector<Note> taken;
    for (auto at = m_recalled.lower_bound(prefix); at != m_recalled.end() && at->first.starts_with(prefix);
         at = m_recalled.erase(at))
        taken.push_back(std::move(at->second));
    return taken;
}

void Keeper::killRunner() const
{
    ignore(sys::signalPidFd(m_runner.get(), SIGKILL));
}

void Keeper::forbidPorts(std::vector<std::uint16_t> ports)
{
    const std::scoped_lock lock(m_mutex);
    if (!tell(keeper::ForbidPorts{std::move(ports)}) || !receive())
        killRunner();
}

Result<> Keeper::outlast(const std::string& socketPath, int helper)
{
    const std::scoped_lock lock(m_mutex);
    if (!m_socketPath.empty())
        return {};
    const auto listener = TRY(sys::listenUnix(socketPath));
    const auto file = TRY(sys::openAt(AT_FDCWD, socketPath, O_PATH));
    m_socketPath = socketPath;
    for (auto& [key, note] : std::exchange(m_unsent, {})) {
        std::vector<int> fds(note.fds.size());
        std::ranges::transform(note.fds, fds.begin(), &sys::UniqueFd::get);
        TRY(tell(keeper::Keep{key, std::move(note.bytes)}, fds));
    }
    std::vector fds{listener.get(), file.get()};
    if (helper >= 0)
        fds.push_back(helper);
    return tell(keeper::Outlast{}, fds);
}

void Keeper::end()
{
    const std::scoped_lock lock(m_mutex);
    if (m_channel.fd() < 0)
        return;
    killRunner();
    ignore(tell(keeper::End{}));
    m_process.signal(SIGCONT);
    m_process.wait(keeperPatienceMs);
    m_process = {};
    m_channel.close();
    m_unsent.clear();
    m_recalled.clear();
    if (!m_socketPath.empty())
        ::unlink(m_socketPath.c_str());
}

void Keeper::release()
{
    const std::scoped_lock lock(m_mutex);
    m_process.release();
    m_channel.close();
}

} // namespace paddock::backend
