#pragma once

#include "core/base/confined/job.h"

#include <cerrno>
#include <csignal>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/// The jobs of paddock-test-worker.
namespace paddock::test {

/// One system call. The reply is its errno, or 0.
struct Attempt {
    static constexpr std::string_view name = "attempt";
    std::string what;
    std::string path;
    int number = 0;
    using Reply = int;
    bool admits(Reply /*reply*/) const { return true; }
};

inline long forkAndLeave()
{
    const long child = ::syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    if (child == 0)
        ::_exit(0);
    return child;
}

inline int attempt(const Attempt& job)
{
    const auto& what = job.what;
    const char* path = job.path.c_str();
    const std::array<const char*, 2> argv{path, nullptr};
    struct stat status{};
    long returned = 0;
    if (what == "read")
        returned = ::open(path, O_RDONLY);
    else if (what == "create")
        returned = ::open((job.path + ".new").c_str(), O_WRONLY | O_CREAT, 0600);
    else if (what == "examine")
        returned = ::stat(path, &status);
    else if (what == "delete")
        returned = ::unlink(path);
    else if (what == "socket")
        returned = ::socket(job.number, SOCK_STREAM, 0);
    else if (what == "run")
        returned = ::syscall(SYS_execve, path, argv.data(), &argv[1]);
    else if (what == "fork")
        returned = forkAndLeave();
    else if (what == "signal")
        returned = ::kill(job.number, SIGCONT);
    else if (what == "outlive")
        returned = ::prctl(PR_SET_PDEATHSIG, 0, 0, 0, 0);
    else if (what == "code")
        returned =
            ::mmap(nullptr, 4096, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED ? -1 : 0;
    else if (what == "write")
        returned = ::write(job.number, "x", 1);
    return returned < 0 ? errno : 0;
}

struct Describe {
    static constexpr std::string_view name = "describe";
    struct Reply {
        int pid = 0;
        bool hasEnvironment = false;
    };
    bool admits(const Reply& /*reply*/) const { return true; }
};

/// Writes `bytes` in place of a reply, and then reads on without answering.
struct Say {
    static constexpr std::string_view name = "say";
    std::string bytes;
    using Reply = int;
    bool admits(Reply reply) const { return reply % 2 == 0; }
};

/// Answers, and then computes for ever.
struct Spin {
    static constexpr std::string_view name = "spin";
    using Reply = int;
    bool admits(Reply /*reply*/) const { return true; }
};

} // namespace paddock::test
