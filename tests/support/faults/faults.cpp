// Stands between the C library and the daemon, its keepers and its runners, so that the shipped code needs no
// switch for tests.
//
// - A read that yields the word "throw-here" throws.
// - A file $TEST_FAULTS/throw-NAME makes the thread called NAME throw, once, at its next wait or open.
// - Each use of a path in $TEST_PROJECT adds a line to $TEST_FAULTS/main or $TEST_FAULTS/others.
// - While $TEST_FAULTS/hang exists, each such use waits, as on a mount that hangs, and makes
// $TEST_FAULTS/hung.

#include <array>
#include <cerrno>
#include <cstdarg>
#include <cstdlib>
#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <stdexcept>
#include <string>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTBEGIN: these have the C library's names and signatures.
#define NEXT(name)                                                                                           \
    [] {                                                                                                     \
        static const auto next = reinterpret_cast<decltype(&::name)>(::dlsym(RTLD_NEXT, #name));             \
        return next;                                                                                         \
    }()

namespace {

void notePath(const char* call, const char* path)
{
    const char* folder = std::getenv("TEST_FAULTS");
    const char* project = std::getenv("TEST_PROJECT");
    // A runner uses such paths only inside its sandbox.
    if (!folder || !project || !std::string_view(path).starts_with(project) ||
        std::string_view(program_invocation_short_name) == "paddock-runner")
        return;
    const std::string log = std::string(folder) + (::gettid() == ::getpid() ? "/main" : "/others");
    const std::string line = std::string(call) + ' ' + path + '\n';
    const int file = NEXT(open)(log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (::write(file, line.data(), line.size()) < 0)
        std::abort();
    ::close(file);
    while (NEXT(access)((std::string(folder) + "/hang").c_str(), F_OK) == 0) {
        ::close(NEXT(open)((std::string(folder) + "/hung").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
        ::usleep(10000);
    }
}

/// Opened at once, since a runner soon has no paths.
const int faultsFolder =
    std::getenv("TEST_FAULTS") ? NEXT(open)(std::getenv("TEST_FAULTS"), O_PATH | O_CLOEXEC) : -1;

/// Those two programs get no environment.
char* const* environmentFor(std::string_view program, char* const* wanted)
{
    return program.ends_with("/paddock-keeper") || program.ends_with("/paddock-runner") ? environ : wanted;
}

void throwIfAsked()
{
    const int before = errno;
    std::array<char, 16> thread{};
    ::prctl(PR_GET_NAME, thread.data());
    if (::unlinkat(faultsFolder, (std::string("throw-") + thread.data()).c_str(), 0) == 0)
        throw std::runtime_error("planted");
    errno = before;
}

mode_t modeOf(int flags, va_list arguments)
{
    return (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, mode_t) : 0;
}

} // namespace

#pragma GCC visibility push(default)
extern "C" {

ssize_t read(int fd, void* buffer, size_t size)
{
    const ssize_t count = NEXT(read)(fd, buffer, size);
    if (count > 0 && std::string_view(static_cast<char*>(buffer), count).contains("throw-here"))
        throw std::runtime_error("planted");
    return count;
}

int execve(const char* path, char* const* argv, char* const* environment) noexcept
{
    return NEXT(execve)(path, argv, environmentFor(path, environment));
}

int posix_spawn(pid_t* pid, const char* path, const posix_spawn_file_actions_t* actions,
                const posix_spawnattr_t* attributes, char* const* argv, char* const* environment)
{
    return NEXT(posix_spawn)(pid, path, actions, attributes, argv, environmentFor(path, environment));
}

int poll(pollfd* fds, nfds_t count, int timeout)
{
    throwIfAsked();
    return NEXT(poll)(fds, count, timeout);
}

int epoll_wait(int fd, epoll_event* events, int most, int timeout)
{
    throwIfAsked();
    return NEXT(epoll_wait)(fd, events, most, timeout);
}

int openat(int dir, const char* path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    const mode_t mode = modeOf(flags, arguments);
    va_end(arguments);
    throwIfAsked();
    notePath("openat", path);
    return NEXT(openat)(dir, path, flags, mode);
}

int open(const char* path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    const mode_t mode = modeOf(flags, arguments);
    va_end(arguments);
    notePath("open", path);
    return NEXT(open)(path, flags, mode);
}

long syscall(long number, ...) noexcept
{
    std::array<long, 6> words{};
    va_list arguments;
    va_start(arguments, number);
    for (long& word : words)
        word = va_arg(arguments, long);
    va_end(arguments);
    if (number == SYS_openat2)
        notePath("openat2", reinterpret_cast<const char*>(words[1]));
    return NEXT(syscall)(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

#define NOTED(type, name, parameters, ...)                                                                   \
    type name parameters noexcept                                                                            \
    {                                                                                                        \
        notePath(#name, path);                                                                               \
        return NEXT(name)(__VA_ARGS__);                                                                      \
    }

NOTED(char*, realpath, (const char* path, char* resolved), path, resolved)
// An optimised build calls these two in place of realpath() and open().
NOTED(char*, __realpath_chk, (const char* path, char* resolved, size_t size), path, resolved, size)
int __open_2(const char* path, int flags)
{
    return open(path, flags);
}
NOTED(int, faccessat, (int dir, const char* path, int mode, int flags), dir, path, mode, flags)
NOTED(int, statx, (int dir, const char* path, int flags, unsigned mask, struct statx* status), dir, path,
      flags, mask, status)
NOTED(ssize_t, readlink, (const char* path, char* buffer, size_t size), path, buffer, size)
NOTED(int, stat, (const char* path, struct stat* status), path, status)
NOTED(int, lstat, (const char* path, struct stat* status), path, status)
NOTED(int, fstatat, (int dir, const char* path, struct stat* status, int flags), dir, path, status, flags)
NOTED(int, access, (const char* path, int mode), path, mode)
NOTED(int, mkdir, (const char* path, mode_t mode), path, mode)
NOTED(ssize_t, readlinkat, (int dir, const char* path, char* buffer, size_t size), dir, path, buffer, size)
NOTED(int, posix_spawn_file_actions_addchdir_np, (posix_spawn_file_actions_t * actions, const char* path),
      actions, path)
}
#pragma GCC visibility pop
// NOLINTEND
