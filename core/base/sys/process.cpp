#include "core/base/sys/process.h"

#include "core/base/sys/files.h"

#include <algorithm>
#include <csignal>
#include <poll.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

namespace paddock::sys {

Environment currentEnvironment()
{
    Environment environment;
    for (char** entry = environ; *entry; ++entry) {
        const std::string_view text(*entry);
        if (const auto equals = text.find('='); equals != std::string_view::npos && equals > 0)
            environment.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
    return environment;
}

std::string valueOf(const Environment& environment, const std::string& name)
{
    const auto found = environment.find(name);
    return found == environment.end() ? std::string() : found->second;
}

std::vector<std::string> flatten(const Environment& environment)
{
    std::vector<std::string> strings;
    strings.reserve(environment.size());
    for (const auto& [name, value] : environment)
        strings.push_back(name + '=' + value);
    return strings;
}

std::vector<char*> pointersTo(const std::vector<std::string>& strings)
{
    std::vector<char*> pointers;
    pointers.reserve(strings.size() + 1);
    for (const auto& text : strings)
        pointers.push_back(const_cast<char*>(text.c_str()));
    pointers.push_back(nullptr);
    return pointers;
}

std::optional<std::string> findProgram(const std::string& name, std::string_view searchPath)
{
    const auto runs = [](const std::string& path) {
        return ::access(path.c_str(), X_OK) == 0 && !isFolder(path);
    };
    if (name.contains('/'))
        return runs(name) ? std::optional(name) : std::nullopt;
    while (!searchPath.empty()) {
        const auto folder = searchPath.substr(0, searchPath.find(':'));
        searchPath.remove_prefix(std::min(folder.size() + 1, searchPath.size()));
        if (auto path = joinPath(folder, name); folder.starts_with('/') && runs(path))
            return path;
    }
    return std::nullopt;
}

Result<std::string> siblingProgram(std::string_view name)
{
    auto path = joinPath(parentPath(TRY(readLinkAt(AT_FDCWD, "/proc/self/exe"))), name);
    if (::access(path.c_str(), X_OK) < 0)
        return fail(Error::Code::NotFound, path + " is missing; build or install Paddock again");
    return path;
}

Child& Child::operator=(Child&& other) noexcept
{
    std::swap(m_pid, other.m_pid);
    std::swap(m_pidFd, other.m_pidFd);
    return *this;
}

Child::~Child()
{
    if (m_pidFd) {
        signal(SIGKILL);
        wait();
    }
}

void Child::signal(int number) const
{
    ignore(signalPidFd(m_pidFd.get(), number));
}

std::optional<int> Child::wait(int timeoutMs)
{
    if (!m_pidFd || !waitFor(m_pidFd.get(), POLLIN, timeoutMs))
        return std::nullopt;
    siginfo_t info{};
    retry([&] { return ::waitid(P_PIDFD, m_pidFd.get(), &info, WEXITED); });
    m_pidFd.reset();
    return info.si_code == CLD_EXITED ? info.si_status : 128 + info.si_status;
}

Result<Child> spawn(const SpawnOptions& options)
{
    // Sources are first moved above every target, so that no dup2 overwrites a later source.
    const int count = std::max(3, static_cast<int>(options.fds.size()));
    std::vector<UniqueFd> sources(count);
    for (std::size_t at = 0; at < options.fds.size(); ++at)
        if (options.fds[at] >= 0)
            sources[at] =
                TRY(ownFd(::fcntl(options.fds[at], F_DUPFD_CLOEXEC, count), "passing a descriptor"));

    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    for (int target = 0; target < count; ++target) {
        if (sources[target])
            ::posix_spawn_file_actions_adddup2(&actions, sources[target].get(), target);
        else
            ::posix_spawn_file_actions_addopen(&actions, target, "/dev/null", O_RDWR, 0);
    }
    ::posix_spawn_file_actions_addclosefrom_np(&actions, count);
    ::posix_spawn_file_actions_addchdir_np(&actions, options.folder.c_str());

    posix_spawnattr_t attributes;
    ::posix_spawnattr_init(&attributes);
    sigset_t signals;
    ::sigemptyset(&signals);
    ::posix_spawnattr_setsigmask(&attributes, &signals);
    ::sigfillset(&signals);
    ::posix_spawnattr_setsigdefault(&attributes, &signals);
    ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                                (options.newSession ? POSIX_SPAWN_SETSID : 0));

    const auto environment = flatten(options.environment);
    pid_t pid = 0;
    const int error = ::posix_spawn(&pid, options.argv.at(0).c_str(), &actions, &attributes,
                                    pointersTo(options.argv).data(), pointersTo(environment).data());
    ::posix_spawnattr_destroy(&attributes);
    ::posix_spawn_file_actions_destroy(&actions);
    if (error != 0)
        return fail(Error::system(error, "starting", options.argv[0]));

    auto pidFd = openPidFd(pid);
    if (!pidFd) {
        ::kill(pid, SIGKILL);
        ::waitpid(pid, nullptr, 0);
        return fail(pidFd.error());
    }
    return Child(pid, std::move(*pidFd));
}

Result<UniqueFd> openPidFd(pid_t pid)
{
    return ownFd(::syscall(SYS_pidfd_open, pid, 0), "watching a process");
}

Result<> signalPidFd(int pidFd, int number)
{
    return check(::syscall(SYS_pidfd_send_signal, pidFd, number, nullptr, 0), "signalling a process");
}

} // namespace paddock::sys
