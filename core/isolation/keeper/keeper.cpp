#include "core/isolation/keeper/keeper.h"

#include "core/base/sys/core_dumps.h"
#include "core/base/sys/files.h"
#include "core/base/sys/runner_protocol.h"
#include "core/base/sys/sockets.h"
#include "core/isolation/confinement/starting.h"
#include "core/isolation/keeper/errands.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <map>
#include <poll.h>
#include <unistd.h>

namespace paddock::keeper {
namespace {

constexpr int orphanCheckMs = 2000;
constexpr std::size_t mostLoggedBytes = 256 << 10;

class Keeper {
public:
    explicit Keeper(sys::UniqueFd daemon) : m_daemon(std::move(daemon), daemonMessageLimit) {}
    Keeper(const Keeper&) = delete;
    Keeper& operator=(const Keeper&) = delete;
    ~Keeper() { killSandbox(); }

    Result<> run()
    {
        TRY(greet());
        while (!m_ending) {
            // All that a daemon has said comes before its successor.
            std::array<pollfd, 4> watched{{{m_daemon.fd(), POLLIN, 0},
                                           {m_runner.fd(), POLLIN, 0},
                                           {m_log.get(), POLLIN, 0},
                                           {m_daemon.fd() < 0 ? m_listener.get() : -1, POLLIN, 0}}};
            const int timeoutMs = m_daemon.fd() < 0 ? orphanCheckMs : -1;
            TRY(check(sys::retry([&] { return ::poll(watched.data(), watched.size(), timeoutMs); }),
                      "waiting"));
            if (watched[2].revents != 0)
                copyLog();
            if (watched[1].revents != 0)
                readRunner();
            if (watched[0].revents != 0)
                readDaemon();
            else if (watched[3].revents != 0)
                acceptDaemon();
            if (m_daemon.fd() < 0 && (!m_listener || isUnreachable()))
                break;
        }
        while (m_log && sys::waitFor(m_log.get(), POLLIN, 0))
            copyLog();
        return {};
    }

private:
    struct Note {
        std::string bytes;
        std::vector<sys::UniqueFd> fds;
    };

    /// With its socket's file deleted, no daemon could ever stop this sandbox.
    bool isUnreachable() const
    {
        return sys::statAt(m_socketFile.get()).value_or((struct stat){}).st_nlink == 0;
    }

    /// The helper also thaws what is frozen, which a signal alone would not end.
    void killSandbox()
    {
        m_process.signal(SIGKILL);
        ::shutdown(m_helper.get(), SHUT_WR);
    }

    Result<> greet()
    {
        const auto self = TRY(sys::openPidFd(::getpid()));
        return m_daemon.send(Greeting{sys::runnerProtocol}, std::array{self.get()});
    }

    Result<> tell(const ToDaemon& message, const std::vector<int>& fds = {}) const
    {
        return m_daemon.send(wire::Kind::Keeper, codec::encode(message), fds);
    }

    /// If the runner has died, the daemon finds its new socket closed.
    Result<> link(int pids = -1)
    {
        const auto sockets = TRY(sys::makeSocketPair());
        ignore(m_runner.send(NewDaemon{}, std::array{sockets.second.get()}));
        std::vector fds{sockets.first.get(), m_process.pidFd()};
        if (pids >= 0)
            fds.push_back(pids);
        return tell(Linked{m_process.pid()}, fds);
    }

    Result<> handle(const StartRunner& request, std::vector<sys::UniqueFd> fds)
    {
        if (m_process || fds.size() != 1)
            return fail(Error::Code::Protocol, "message out of order");
        m_terms = request;
        auto sockets = TRY(sys::makeSocketPair());
        auto log = TRY(sys::makePipe());
        auto started = TRY(confinement::startRunner(fds[0].get(), log.write.get(), sockets.second.get()));
        m_process = std::move(started.process);
        m_log = std::move(log.read);
        m_runner = {std::move(sockets.first), runnerMessageLimit};
        // A runner that does not read must not keep a daemon from adopting it.
        TRY(sys::setNonBlocking(m_runner.fd()));
        return link(started.pids.get());
    }

    Result<> handle(const Outlast& /*request*/, std::vector<sys::UniqueFd> fds)
    {
        if (fds.size() != (m_process ? 3U : 2U))
            return fail(Error::Code::Protocol, "message out of order");
        fds.resize(3);
        m_listener = std::move(fds[0]);
        m_socketFile = std::move(fds[1]);
        m_helper = std::move(fds[2]);
        return {};
    }

    Result<> handle(const ForbidPorts& request, const std::vector<sys::UniqueFd>& /*fds*/)
    {
        m_terms.forbiddenPorts = request.ports;
        // A daemon that has died since it asked is no reason to end.
        ignore(tell(Noted{}));
        return {};
    }

    Result<> handle(Keep& request, std::vector<sys::UniqueFd> fds)
    {
        m_notes.insert_or_assign(request.key, Note{std::move(request.bytes), std::move(fds)});
        return {};
    }

    Result<> handle(const Forget& request, const std::vector<sys::UniqueFd>& /*fds*/)
    {
        m_notes.erase(request.key);
        return {};
    }

    Result<> handle(const End& /*request*/, const std::vector<sys::UniqueFd>& /*fds*/)
    {
        m_ending = true;
        return {};
    }

    void readDaemon()
    {
        auto received = m_daemon.tryReceive();
        if (!received)
            m_daemon = {};
        if (!received || !*received)
            return;
        wire::Message& message = **received;
        auto request = codec::decode<FromDaemon>(message.payload);
        const auto handled =
            request ? std::visit([&](auto& asked) { return handle(asked, std::move(message.fds)); }, *request)
                    : fail(request.error());
        if (!handled) {
            ignore(tell(handled.error()));
            m_ending = true;
        }
    }

    void acceptDaemon()
    {
        sys::UniqueFd socket(::accept4(m_listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
        const auto peer = sys::peerCredentials(socket.get());
        if (!peer || peer->uid != ::geteuid())
            return;
        m_daemon = {std::move(socket), daemonMessageLimit};
        const auto handed = [&]() -> Result<> {
            TRY(greet());
            for (const auto& [key, note] : m_notes) {
                std::vector<int> fds(note.fds.size());
                std::ranges::transform(note.fds, fds.begin(), &sys::UniqueFd::get);
                TRY(tell(Keep{key, note.bytes}, fds));
            }
            return m_process ? link() : tell(Linked{});
        }();
        if (!handed)
            m_daemon = {};
    }

    void readRunner()
    {
        auto received = m_runner.tryReceive();
        if (received && (!*received || runErrand(std::move(**received), m_terms)))
            return;
        m_runner = {};
        killSandbox();
    }

    /// The runner's standard error is a pipe to here, since the daemon's may be a file or a terminal.
    void copyLog()
    {
        std::string bytes(4096, '\0');
        const auto count = sys::retry([&] { return ::read(m_log.get(), bytes.data(), bytes.size()); });
        if (count <= 0)
            return m_log.reset();
        bytes.resize(std::min(static_cast<std::size_t>(count), mostLoggedBytes - m_logged));
        m_logged += bytes.size();
        std::ranges::replace_if(
            bytes, [](unsigned char byte) { return byte != '\n' && (byte < ' ' || byte > '~'); }, '?');
        ignore(sys::writeAll(STDERR_FILENO, bytes));
    }

    wire::Channel m_daemon;
    wire::Channel m_runner;
    std::map<std::string, Note> m_notes;
    sys::UniqueFd m_helper;
    sys::UniqueFd m_listener;
    sys::UniqueFd m_socketFile;
    sys::UniqueFd m_log;
    sys::Child m_process; ///< Last, so that it has gone before the daemon's socket closes.
    StartRunner m_terms;
    std::size_t m_logged = 0;
    bool m_ending = false;
};

} // namespace

int runKeeper()
{
    sys::leaveNoCoreDump();
    ::signal(SIGPIPE, SIG_IGN);
    if (!sys::peerCredentials(wire::channelFd) || ::fcntl(wire::channelFd, F_SETFD, FD_CLOEXEC) < 0) {
        std::fputs("paddock-keeper lets a sandbox outlive the daemon. It is started by paddockd.\n", stderr);
        return 2;
    }
    return Keeper(sys::UniqueFd(wire::channelFd)).run() ? 0 : 1;
}

} // namespace paddock::keeper
