#include "tests/support/cli/cli_test.h"

namespace paddock::test {
namespace {

/// Renames a file back and forth, and then each folder once, while a timer fires whose handler asks for no
/// restart. It prints how many of those failed.
constexpr const char* renamer = R"c(
#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>
static void tick(int number) {}
static int move(int way, const char* from, const char* to) {
    switch (way % 4) {
    case 0: return rename(from, to);
    case 1: return renameat(AT_FDCWD, from, AT_FDCWD, to);
    case 2: return renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE);
    default: return syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, 0);
    }
}
int main(int count, char** folders) {
    struct sigaction action = {.sa_handler = tick};
    struct itimerval often = {{0, 100}, {0, 100}};
    int failed = 0;
#ifndef CALM
    sigaction(SIGALRM, &action, 0);
    setitimer(ITIMER_REAL, &often, 0);
#endif
    for (int at = 0; at < 2000; ++at)
        failed += (move(at, "file", "moved") != 0) + (move(at, "moved", "file") != 0);
    for (int at = 1; at < count; ++at) {
        char name[99];
        sprintf(name, "%s-new", folders[at]);
        failed += move(at, folders[at], name) != 0;
    }
    setitimer(ITIMER_REAL, &(struct itimerval){0}, 0);
    printf("%d failed\n", failed);
}
)c";

class RenamesInside : public CliTest {
protected:
    RenamesInside()
    {
        project.write("file", "");
        project.write("renamer.c", renamer);
        for (int number = 0; number < 40; ++number)
            project.write("folder" + std::to_string(number) + "/inner", "x");
    }

    void expectNoneFails(const std::string& options, const std::string& runner = {})
    {
        const Outcome built = outside("cc -o renamer renamer.c " + options);
        ASSERT_EQ(built.status, 0) << built;
        const Outcome outcome = inside(runner + " ./renamer folder*; cat folder*-new/inner | wc -c");
        EXPECT_EQ(outcome.out, "0 failed\n40\n") << outcome;
        EXPECT_EQ(outcome.err.find("ld.so"), std::string::npos) << outcome;
    }
};

TEST_F(RenamesInside, NoSignalFailsOneEvenWithAnEmptyEnvironment)
{
    expectNoneFails("", "env -i");
}

TEST_F(RenamesInside, AStaticProgramMovesFolders)
{
    expectNoneFails("-static -DCALM");
}

TEST_F(RenamesInside, AddressSanitizerStillStartsWithOptionsOfItsOwn)
{
    expectNoneFails("-fsanitize=address");
    project.write("options.c", "const char* __asan_default_options(void) { return \"detect_leaks=0\"; }\n");
    expectNoneFails("-fsanitize=address options.c", "env -i");
}

TEST_F(RenamesInside, GitClonesTheProjectIntoItselfAndOtherLinksStayLinks)
{
    commitAll();
    const Outcome outcome =
        inside("ln file linked && stat -c %h file && git clone -q . sub && git -C sub fsck && "
               "cat sub/folder1/inner");
    EXPECT_EQ(outcome.out, "2\nx") << outcome;
}

TEST_F(RenamesInside, GitClonesTheProjectAlsoWhenToldThatItIsLocal)
{
    commitAll();
    const Outcome outcome = inside("git clone -q --local . sub && git -C sub clone -l -q .. ~/other && "
                                   "cat {sub,~/other}/folder1/inner && /bin/echo clone --local -l");
    EXPECT_EQ(outcome.out, "xxclone --local -l\n") << outcome;
}

TEST_F(RenamesInside, GitClonesLocallyHoweverTheOptionIsSpelled)
{
    commitAll();
    const Outcome outcome =
        inside("for options in -ql -lq -ll --loc -qlolocal '-lo local' '-lo -l'; do rm -rf /tmp/x; "
               "git clone $options . /tmp/x && git -C /tmp/x remote; done");
    EXPECT_EQ(outcome.out, "origin\norigin\norigin\norigin\nlocal\nlocal\n-l\n") << outcome;
}

TEST_F(RenamesInside, ErrorsAndExchangesAreAsOutside)
{
    project.write("try.py", R"(
import ctypes, os
libc = ctypes.CDLL(None, use_errno=True)
for source, target in ("missing", "x"), ("file", "folder1"), ("folder1", "folder2"), ("file", "/dev/shm/file"):
    print(libc.rename(source.encode(), target.encode()), ctypes.get_errno())
print(libc.syscall(99999), ctypes.get_errno())
open("folder3/mark", "w").close()
print(libc.renameat2(-100, b"folder3", -100, b"folder4", 2), sorted(os.listdir("folder4")))
)");
    const std::string within = inside("python3 try.py").out;
    EXPECT_THAT(within, testing::EndsWith("0 ['inner', 'mark']\n"));
    EXPECT_EQ(within, outside("python3 try.py").out);
}

} // namespace
} // namespace paddock::test
