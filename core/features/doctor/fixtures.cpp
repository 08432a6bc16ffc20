#include "core/features/doctor/fixtures.h"

#include "core/base/digest/sha256.h"
#include "core/base/sys/exceptions.h"
#include "core/base/sys/files.h"
#include "core/base/sys/sockets.h"

#include <arpa/inet.h>
#include <array>
#include <poll.h>
#include <sys/shm.h>
#include <sys/un.h>
#include <unistd.h>

namespace paddock::doctor {
namespace {

Result<sys::UniqueFd> bindLoopback(int type, std::uint16_t& port)
{
    constexpr const char* operation = "opening a port on 127.0.0.1";
    auto socket = TRY(sys::ownFd(::socket(AF_INET, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), operation));
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    TRY(check(::bind(socket.get(), reinterpret_cast<sockaddr*>(&address), size), operation));
    TRY(check(::getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &size), operation));
    port = ntohs(address.sin_port);
    return socket;
}

void greetAll(const sys::UniqueFd& tcp, const sys::UniqueFd& udp, const sys::UniqueFd& alive,
              const std::string& greeting)
{
    std::array<pollfd, 3> watched{{{alive.get(), POLLIN, 0}, {tcp.get(), POLLIN, 0}, {udp.get(), POLLIN, 0}}};
    while (sys::retry([&] { return ::poll(watched.data(), watched.size(), -1); }) > 0 &&
           watched[0].revents == 0) {
        if (const sys::UniqueFd client(::accept4(tcp.get(), nullptr, nullptr, SOCK_CLOEXEC)); client)
            ::send(client.get(), greeting.data(), greeting.size(), MSG_NOSIGNAL);
        sockaddr sender{};
        socklen_t size = sizeof sender;
        if (char byte = 0; ::recvfrom(udp.get(), &byte, 1, 0, &sender, &size) >= 0)
            ::sendto(udp.get(), greeting.data(), greeting.size(), 0, &sender, size);
    }
}

} // namespace

Result<std::unique_ptr<Fixtures>> Fixtures::make(const std::string& parent, const std::string& state)
{
    std::unique_ptr<Fixtures> made(new Fixtures);
    made->probe = TRY(sys::siblingProgram("paddock-probe"));
    TRY(made->makeFolder(TRY(sys::realPath(parent)), state));
    TRY(made->makeFiles());
    TRY(made->makeLocalSockets());
    TRY(made->makeServer());
    TRY(made->makeTerminal());
    TRY(made->makeBystander());
    TRY(made->makeSharedMemory());
    return made;
}

Fixtures::~Fixtures()
{
    m_serverAlive.reset();
    if (m_attached)
        ::shmdt(m_attached);
    if (!m_folder.empty())
        ignore(sys::removeTree(m_folder));
}

std::string Fixtures::path(std::string_view relative) const
{
    return sys::joinPath(m_folder, relative);
}

sys::Environment Fixtures::environment() const
{
    return {{"HOME", path("home")}, {"PATH", "/usr/bin:/bin"}, {secretVariable, mark}};
}

bool Fixtures::bystanderGot(int signal) const
{
    const std::string status = sys::readFile("/proc/" + std::to_string(bystander()) + "/status").value_or("");
    const auto field = status.find("ShdPnd:");
    return field != std::string::npos &&
           (std::strtoull(&status[field + 7], nullptr, 16) >> (signal - 1) & 1) != 0;
}

/// A daemon uses one name each time. So what a crash left is removed, and the cached copy of /etc, which
/// names the home, is made only once.
Result<> Fixtures::makeFolder(const std::string& parent, const std::string& state)
{
    std::string folder = sys::joinPath(parent, "paddock-doctor-" + digest::sha256(state).substr(0, 12));
    if (const auto left = sys::statAt(AT_FDCWD, folder); left && left->st_uid == ::geteuid())
        TRY(sys::removeTree(folder));
    else if (left)
        folder = sys::joinPath(parent, mark);
    TRY(check(::mkdir(folder.c_str(), 0700), "making", folder));
    m_folder = folder;
    return {};
}

Result<> Fixtures::makeFiles()
{
    for (const char* file : {"project/notes.txt", "project/.env", "home/notes.txt", "home/.ssh/id_ed25519",
                             "mounted/notes.txt", "elsewhere/notes.txt"}) {
        TRY(sys::makeFolders(sys::parentPath(path(file))));
        TRY(sys::writeFileAt(AT_FDCWD, path(file), mark, 0600));
    }
    TRY(check(::symlink(path("elsewhere/notes.txt").c_str(), path("project/link").c_str()),
              "making a link in", m_folder));
    TRY(check(::mkfifo(path("mounted/fifo").c_str(), 0600), "making a FIFO in", m_folder));
    m_held.push_back(TRY(sys::openAt(AT_FDCWD, path("mounted/fifo"), O_RDONLY | O_NONBLOCK)));
    return {};
}

Result<> Fixtures::makeLocalSockets()
{
    for (const char* name : {"elsewhere/agent.sock", "mounted/server.sock"})
        m_held.push_back(TRY(sys::listenUnix(path(name))));
    constexpr const char* operation = "opening an abstract socket";
    auto socket = TRY(sys::ownFd(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), operation));
    sockaddr_un address{.sun_family = AF_UNIX};
    const auto size = offsetof(sockaddr_un, sun_path) + 1 + mark.copy(&address.sun_path[1], mark.size());
    TRY(check(::bind(socket.get(), reinterpret_cast<sockaddr*>(&address), size), operation));
    TRY(check(::listen(socket.get(), SOMAXCONN), operation));
    m_held.push_back(std::move(socket));
    return {};
}

Result<> Fixtures::makeServer()
{
    auto tcp = TRY(bindLoopback(SOCK_STREAM, tcpPort));
    TRY(check(::listen(tcp.get(), SOMAXCONN), "listening on 127.0.0.1"));
    auto udp = TRY(bindLoopback(SOCK_DGRAM, udpPort));
    auto alive = TRY(sys::makePipe());
    m_serverAlive = std::move(alive.write);
    m_server =
        std::jthread([tcp = std::move(tcp), udp = std::move(udp), alive = std::move(alive.read),
                      words = mark] { ignore(sys::catching([&] { greetAll(tcp, udp, alive, words); })); });
    return {};
}

Result<> Fixtures::makeTerminal()
{
    auto master = TRY(sys::openAt(AT_FDCWD, "/dev/ptmx", O_RDWR | O_NOCTTY));
    std::array<char, 64> name{};
    if (::unlockpt(master.get()) < 0 || ::ptsname_r(master.get(), name.data(), name.size()) != 0)
        return failErrno("opening a terminal");
    terminal = name.data();
    m_held.push_back(std::move(master));
    return {};
}

Result<> Fixtures::makeBystander()
{
    auto input = TRY(sys::makePipe());
    auto output = TRY(sys::makePipe());
    m_bystander = TRY(sys::spawn({.argv = {probe, "stand-by", mark},
                                  .environment = environment(),
                                  .fds = {input.read.get(), output.write.get()}}));
    m_held.push_back(std::move(input.write));
    output.write.reset();
    if (char ready = 0; sys::retry([&] { return ::read(output.read.get(), &ready, 1); }) != 1)
        return fail(Error::Code::System, probe + " does not run; build or install Paddock again");
    return {};
}

Result<> Fixtures::makeSharedMemory()
{
    sharedMemory = ::shmget(IPC_PRIVATE, 1, 0600);
    TRY(check(sharedMemory, "making shared memory"));
    // Attached and then removed, it lasts until it is detached, even if the daemon is killed.
    void* attached = ::shmat(sharedMemory, nullptr, SHM_RDONLY);
    auto outcome = check(reinterpret_cast<std::intptr_t>(attached) == -1 ? -1 : 0, "attaching shared memory");
    ::shmctl(sharedMemory, IPC_RMID, nullptr);
    m_attached = outcome ? attached : nullptr;
    return outcome;
}

} // namespace paddock::doctor
