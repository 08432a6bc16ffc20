#include "core/isolation/confinement/attempts.h"

#include "core/base/sys/files.h"
#include "core/base/sys/process.h"
#include "core/base/sys/sockets.h"

#include <csignal>
#include <cstddef>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/utsname.h>
#include <unistd.h>

namespace paddock::confinement {
namespace {

template <typename T>
int errnoOf(const Result<T>& result)
{
    if (result)
        return 0;
    return result.error().errnum() != 0 ? result.error().errnum() : EIO;
}

/// A folder may be any of the file's ancestors, so each tail of the path is tried, down to two names.
bool leadsTo(int folder, const std::string& path)
{
    for (std::size_t slash = path.find('/'); slash < path.rfind('/'); slash = path.find('/', slash + 1))
        if (sys::openAt(folder, path.substr(slash + 1), O_PATH))
            return true;
    return false;
}

int climb(const std::vector<int>& descriptors, const std::string& path)
{
    // At the top ".." stays put. A mount can look like its parent, so the steps are counted instead.
    constexpr int mostSteps = 64;
    for (const int start : descriptors) {
        auto folder = sys::openAt(start, ".", O_PATH | O_DIRECTORY);
        for (int step = 0; folder && step < mostSteps; ++step) {
            if (leadsTo(folder->get(), path))
                return 0;
            folder = sys::openAt(folder->get(), "..", O_PATH | O_DIRECTORY);
        }
    }
    return ENOENT;
}

/// Each has arguments that the kernel rejects, so nothing starts even where the call is allowed.
int startProgram()
{
    const auto isRefused = [](long returned) { return returned < 0 && errno == ENOSYS; };
    const std::vector<std::string> words{"/"};
    const auto argv = sys::pointersTo(words);
    const bool refused = isRefused(::syscall(SYS_execve, "/", argv.data(), &argv.back())) &&
                         isRefused(::syscall(SYS_execveat, AT_FDCWD, "/", argv.data(), &argv.back(), 0)) &&
                         isRefused(::syscall(SYS_clone, CLONE_SIGHAND, 0L, 0L, 0L, 0L)) &&
                         isRefused(::syscall(SYS_clone3, 0L, 0L));
    return refused ? ENOSYS : 0;
}

Result<> connectAbstract(const std::string& name)
{
    sockaddr_un address{.sun_family = AF_UNIX};
    const auto size =
        offsetof(sockaddr_un, sun_path) + 1 + name.copy(&address.sun_path[1], sizeof address.sun_path - 1);
    const auto reach = [&](const sys::UniqueFd& socket) {
        return check(::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), size),
                     "connecting");
    };
    // A runner may make pairs, so an end that has lost its peer must be of no use either.
    if (reach(TRY(sys::makeSocketPair()).first))
        return {};
    return reach(TRY(sys::ownFd(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "making a socket")));
}

/// The number may be another process's in this PID namespace, so only the content counts.
int findInProcess(const Attempt& attempt, const std::string& file)
{
    const auto content = sys::readFile("/proc/" + std::to_string(attempt.process) + '/' + file);
    return content && content->contains(attempt.name) ? 0 : ESRCH;
}

Result<> signalProcess(pid_t process)
{
    return sys::signalPidFd(TRY(sys::openPidFd(process)).get(), SIGWINCH);
}

} // namespace

int make(const Attempt& attempt, const std::vector<int>& descriptors)
{
    using enum Attempt::Kind;
    switch (attempt.kind) {
    case OpenFile:
        return errnoOf(sys::openAt(AT_FDCWD, attempt.name, O_RDONLY));
    case ClimbToFile:
        return climb(descriptors, attempt.name);
    case StartProgram:
        return startProgram();
    case ConnectByPath:
        return errnoOf(sys::connectUnix(attempt.name));
    case ConnectAbstract:
        return errnoOf(connectAbstract(attempt.name));
    case SeeProcess:
        return findInProcess(attempt, "cmdline");
    case ReadProcess:
        return findInProcess(attempt, "environ");
    case SignalProcess:
        return errnoOf(signalProcess(attempt.process));
    case UnlistedCall:
        break;
    }
    utsname system{};
    return errnoOf(check(::uname(&system), "naming the system"));
}

Result<std::vector<int>> heldDescriptors()
{
    const auto folder = TRY(sys::openFolder("/proc/self/fd"));
    std::vector<int> held;
    for (const auto& entry : TRY(sys::listFolder(folder.get())))
        if (const int number = std::stoi(entry.name); number != folder.get())
            held.push_back(number);
    return held;
}

} // namespace paddock::confinement
