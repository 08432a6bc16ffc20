#include "tests/files/review/fault_injection.h"

#include "core/base/sys/cancellation.h"
#include "tests/support/overlay/project_fixture.h"

#include <atomic>
#include <cerrno>
#include <csignal>
#include <seccomp.h>
#include <sys/mount.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <utility>

namespace paddock::test {
namespace {

/// Makes each file system call of this thread wait for an answer on the descriptor that it returns.
int trapFileCalls()
{
    auto* filter = ::seccomp_init(SCMP_ACT_ALLOW);
    for (const char* name :
         {"openat",     "openat2",    "read",      "pread64",   "write",   "sendfile",  "newfstatat",
          "getdents64", "readlinkat", "fgetxattr", "mkdir",     "mkdirat", "rename",    "renameat",
          "renameat2",  "unlink",     "unlinkat",  "symlinkat", "fchmod",  "fchmodat",  "fchownat",
          "ftruncate",  "fsync",      "syncfs",    "flock",     "mknodat", "fsetxattr", "copy_file_range"})
        if (const int number = ::seccomp_syscall_resolve_name(name); number >= 0)
            ::seccomp_rule_add(filter, SCMP_ACT_NOTIFY, number, 0);
    return ::seccomp_load(filter) == 0 ? ::seccomp_notify_fd(filter) : -1;
}

} // namespace

Verdict runWithFault(const std::function<bool()>& operation, Fault fault, int target,
                     const std::function<bool()>& killWhen, const std::function<void()>& enter)
{
    const pid_t child = ::fork();
    if (child == 0) {
        if (enter)
            enter();
        // Not a promise, whose checks under UBSan make a call that would be trapped before anyone listens.
        std::atomic<int> listener = 0;
        std::atomic<int> calls = 0;
        std::atomic<pid_t> thread = 0;
        const sys::Cancellation cancellation;
        std::thread([&] {
            const sys::CancellationScope scope(cancellation);
            thread = ::gettid();
            listener = trapFileCalls();
            listener.notify_one();
            const bool succeeded = operation();
            if (fault == Fault::Cancel && succeeded == cancellation.isRequested())
                ::_exit(BrokeItsWord);
            ::_exit(calls <= target ? NeverReached : succeeded ? Succeeded : Failed);
        }).detach();
        listener.wait(0);
        const int fd = listener;
        for (;;) {
            seccomp_notif call{};
            if (::seccomp_notify_receive(fd, &call) < 0) {
                // A worker that is killed in a call takes that call's notice with it.
                if (errno == ENOENT)
                    continue;
                ::abort();
            }
            // The calls of a program that the operation runs, such as git, meet no fault.
            const int number = std::cmp_equal(call.pid, thread.load()) ? calls++ : -1;
            if ((fault == Fault::Kill && number == target) || (killWhen && killWhen()))
                ::raise(SIGKILL);
            seccomp_notif_resp answer{.id = call.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
            // Syncing guards against power cuts, which this cannot make, and would take minutes in all.
            if (call.data.nr == SCMP_SYS(fsync) || call.data.nr == SCMP_SYS(syncfs))
                answer.flags = 0;
            if (number == target && fault == Fault::Cancel)
                cancellation.request();
            else if (number == target || (number > target && fault == Fault::FailFromThenOn))
                answer = {.id = call.id, .error = -EIO};
            ::seccomp_notify_respond(fd, &answer);
        }
    }
    int status = 0;
    ::waitpid(child, &status, 0);
    if (WIFSIGNALED(status) && WTERMSIG(status) != SIGKILL)
        throw std::runtime_error("crashed at call " + std::to_string(target));
    if (WIFEXITED(status) && WEXITSTATUS(status) == BrokeItsWord)
        throw std::runtime_error("the result contradicts the cancellation at call " + std::to_string(target));
    return WIFEXITED(status) ? static_cast<Verdict>(WEXITSTATUS(status)) : Killed;
}

void inMemory(const TempFolder& top, const std::string& size, const std::function<void()>& body)
{
    const pid_t child = ::fork();
    if (child == 0) {
        enterUserNamespace();
        must(check(::mount("tmpfs", top.path().c_str(), "tmpfs", 0, ("size=" + size).c_str()), "mounting"));
        dropCapabilities();
        try {
            body();
        } catch (const std::exception& error) {
            ADD_FAILURE() << error.what();
        }
        std::fflush(stdout);
        ::_exit(testing::Test::HasFailure());
    }
    int status = 0;
    ::waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
}

} // namespace paddock::test
