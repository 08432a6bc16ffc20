#include "core/base/confined/worker.h"
#include "core/base/sys/cancellation.h"
#include "core/base/sys/files.h"
#include "tests/support/worker/attempts.h"
#include "tests/support/world/expect.h"
#include "tests/support/world/temp_folder.h"

#include <linux/seccomp.h>
#include <poll.h>
#include <seccomp.h>
#include <sys/wait.h>
#include <thread>

namespace paddock::test {
namespace {

using testing::HasSubstr;

confined::Worker probe()
{
    return confined::Worker("paddock-test-worker");
}

int unconfined(const Attempt& job)
{
    const pid_t child = ::fork();
    if (child == 0)
        ::_exit(attempt(job));
    int status = -1;
    ::waitpid(child, &status, 0);
    return status;
}

std::string framed(const Result<int>& reply)
{
    return codec::encode(codec::encode(reply));
}

bool endsSoon(const sys::UniqueFd& process)
{
    return eventually([&] { return sys::waitFor(process.get(), POLLIN, 0); });
}

TEST(Confinement, RefusesWhatAnyOtherChildMayDo)
{
    const TempFolder folder;
    const auto file = folder.write("file", "text");
    auto worker = probe();
    for (const Attempt& job :
         {Attempt{"read", file}, Attempt{"create", file}, Attempt{"examine", file}, Attempt{"delete", file},
          Attempt{"socket", "", AF_INET}, Attempt{"socket", "", AF_UNIX}, Attempt{"run", "/bin/true"},
          Attempt{"fork"}, Attempt{"signal", "", ::getpid()}, Attempt{"outlive"}, Attempt{"code"}}) {
        EXPECT_EQ(must(worker.ask(job)), EPERM) << job.what;
        EXPECT_EQ(unconfined(job), 0) << job.what;
    }
}

TEST(Confinement, InheritsNothingAndLeavesNoCoreDump)
{
    const TempFolder folder;
    const sys::UniqueFd leaked(::open(folder.write("file", "").c_str(), O_WRONLY));
    const Attempt write{"write", "", leaked.get()};
    auto worker = probe();
    EXPECT_EQ(must(worker.ask(write)), EBADF);
    EXPECT_EQ(unconfined(write), 0);

    const auto described = must(worker.ask(Describe()));
    EXPECT_FALSE(described.hasEnvironment);
    EXPECT_THAT(must(sys::readFile("/proc/" + std::to_string(described.pid) + "/limits")),
                testing::ContainsRegex("core file size +(1 +1|0 +0) "));
}

TEST(Confinement, WithoutAFilterNoJobIsDone)
{
    std::thread([] {
        EXPECT_TRUE(probe().ask(Describe()));
        auto* filter = ::seccomp_init(SCMP_ACT_ALLOW);
        const scmp_arg_cmp oldWay{0, SCMP_CMP_EQ, PR_SET_SECCOMP, 0};
        ::seccomp_rule_add_array(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(seccomp), 0, nullptr);
        ::seccomp_rule_add_array(filter, SCMP_ACT_ERRNO(EINVAL), SCMP_SYS(prctl), 1, &oldWay);
        EXPECT_EQ(::seccomp_load(filter), 0);
        ::seccomp_release(filter);
        EXPECT_THAT(errorOf(probe().ask(Describe())).message(), HasSubstr("could not confine itself"));
    }).join();
}

TEST(Workers, OneThatIsKilledFailsOnlyItsOwnOperation)
{
    auto victim = probe();
    auto other = probe();
    const int pid = must(victim.ask(Describe())).pid;
    const int otherPid = must(other.ask(Describe())).pid;
    EXPECT_EQ(must(victim.ask(Describe())).pid, pid);
    EXPECT_NE(pid, otherPid);
    EXPECT_TRUE(victim.answered());

    ASSERT_EQ(::kill(pid, SIGKILL), 0);
    const auto error = errorOf(victim.ask(Describe()));
    EXPECT_THAT(error.message(), HasSubstr("ended with status 137"));
    EXPECT_EQ(error.code(), Error::Code::System);
    EXPECT_EQ(error.errnum(), EIO);
    EXPECT_FALSE(victim.ask(Describe()));
    EXPECT_FALSE(victim.answered());
    EXPECT_EQ(must(other.ask(Describe())).pid, otherPid);
    EXPECT_TRUE(probe().ask(Describe()));
}

TEST(Workers, AMissingProgramDoesNotPassForAMissingFile)
{
    const auto error = errorOf(confined::Worker("paddock-absent").ask(Describe()));
    EXPECT_THAT(error.message(), HasSubstr("did not start"));
    EXPECT_EQ(error.errnum(), EIO);
}

TEST(Workers, AreBelievedOnlyWithinBounds)
{
    EXPECT_EQ(must(probe().ask(Say{framed(2)})), 2);
    const auto refusal = [](const std::string& bytes) { return errorOf(probe().ask(Say{bytes})); };
    EXPECT_THAT(refusal(framed(3)).message(), HasSubstr("cannot be right"));
    EXPECT_THAT(refusal(codec::encode(std::string("junk"))).message(), HasSubstr("cannot be right"));
    EXPECT_THAT(refusal(codec::encode(confined::Length{2 << 20})).message(), HasSubstr("too long"));

    // A caller would take this code to mean that a file is being written.
    const auto error = refusal(framed(fail(Error::Code::Conflict, "\x1b[2J" + std::string(5000, 'x'))));
    EXPECT_EQ(error.code(), Error::Code::System);
    EXPECT_THAT(error.message(), HasSubstr("(?[2Jxx"));
    EXPECT_LT(error.message().size(), 500U);
}

TEST(Workers, ACancellationEndsOneThatDoesNotAnswer)
{
    auto worker = probe();
    const int pid = must(worker.ask(Spin()));
    const auto process = must(sys::openPidFd(pid));
    const sys::Cancellation cancellation;
    const sys::CancellationScope scope(cancellation);
    const auto ownState = "/proc/self/task/" + std::to_string(::gettid()) + "/stat";
    const std::jthread user([&] {
        EXPECT_TRUE(eventually([&] { return must(sys::readFile(ownState)).contains(") S "); }));
        cancellation.request();
    });
    EXPECT_EQ(errorOf(worker.ask(Describe())).code(), Error::Code::Cancelled);
    EXPECT_TRUE(endsSoon(process));
}

TEST(Workers, EvenABusyOneEndsWithItsOwnerOrItsParent)
{
    std::optional worker = probe();
    const auto owned = must(sys::openPidFd(must(worker->ask(Spin()))));
    EXPECT_FALSE(sys::waitFor(owned.get(), POLLIN, 0));
    worker.reset();
    EXPECT_TRUE(endsSoon(owned));

    auto pipe = must(sys::makePipe());
    const pid_t parent = ::fork();
    if (parent == 0) {
        auto own = probe();
        ignore(sys::writeAll(pipe.write.get(), std::to_string(own.ask(Spin()).value_or(0))));
        pipe.write.reset();
        ::pause();
    }
    pipe.write.reset();
    const auto orphan = must(sys::openPidFd(std::stoi(must(sys::readAll(pipe.read.get(), 100)))));
    EXPECT_FALSE(sys::waitFor(orphan.get(), POLLIN, 0));
    ::kill(parent, SIGKILL);
    ::waitpid(parent, nullptr, 0);
    EXPECT_TRUE(endsSoon(orphan));
}

} // namespace
} // namespace paddock::test
