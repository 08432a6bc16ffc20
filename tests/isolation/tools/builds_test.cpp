// Real tools that Debian's light packages provide.

#include "tests/isolation/tools/tools_test.h"
#include "tests/support/cli/mock_server.h"

namespace paddock::test {

using Builds = ToolsTest;

TEST_F(Builds, CMakeBuildsAndGdbDebugs)
{
    project.write("CMakeLists.txt",
                  "cmake_minimum_required(VERSION 3.20)\nproject(p C)\nadd_executable(p p.c)\n");
    project.write("p.c", "int twice(int n) { return 2 * n; }\nint main(void) { return twice(21) - 42; }\n");
    const std::string output =
        inSandbox("cmake -G Ninja -B build -DCMAKE_BUILD_TYPE=Debug; cmake --build build; "
                  "gdb -q -batch -ex 'break twice' -ex run -ex finish -ex continue build/p 2>&1");
    EXPECT_THAT(output, HasSubstr("twice (n=21)"));
    EXPECT_THAT(output, HasSubstr("Value returned is $1 = 42"));
    EXPECT_THAT(output, HasSubstr("exited normally"));
    EXPECT_THAT(output, Not(HasSubstr("warning")));
}

TEST_F(Builds, GitCommitsAsTheUserWithTheirIgnoreRules)
{
    project.write("a.txt", "a\n");
    commitAll();
    home.write(".config/git/ignore", "*.swp\n");
    onHost("git config --global commit.gpgsign true");
    EXPECT_EQ(
        inSandbox(
            "git switch -qc work; touch b.txt b.swp; git add -A; git commit -qm b; git gc -q; git fsck; "
            "git log -1 --name-only --format='%an <%ae>'"),
        "Test User <user@example.test>\n\nb.txt\n");
}

TEST_F(Builds, AFileIsGivenToRootOnlyUnderFakeroot)
{
    const std::string job = "cd $(mktemp -d); touch a; fakeroot sh -c 'install -o root -g root a b; chown "
                            "7:7 a; stat -c %u a b'; "
                            "chown $(id -u) a; ! LC_ALL=C chown 7 a 2>&1";
    EXPECT_EQ(inSandbox(job), "7\n0\nchown: changing ownership of 'a': Operation not permitted\n");
}

TEST_F(Builds, TmuxRunsASession)
{
    EXPECT_THAT(inSandbox("tmux new -d 'tty; tmux wait -S shown; sleep 60'; tmux wait shown; "
                          "until tmux capture-pane -p | grep pts; do sleep 0.05; done; tmux kill-server"),
                HasSubstr("/dev/pts/"));
}

TEST_F(Builds, PythonMakesAVenvAndUsesTheActiveOne)
{
    project.write("wheel/greet.py", "word = 'hello'\n");
    project.write("wheel/greet-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: greet\nVersion: 1\n");
    project.write("wheel/greet-1.dist-info/WHEEL",
                  "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n");
    project.write("wheel/greet-1.dist-info/RECORD", "");
    onHost("cd wheel; /usr/bin/python3 -m zipfile -c ../greet-1-py3-none-any.whl *");
    EXPECT_EQ(inSandbox("/usr/bin/python3 -m venv .venv; .venv/bin/pip -q install --no-index greet-*.whl; "
                        ".venv/bin/python -c 'import greet, multiprocessing as m; print(m.Pool(1).apply(str, "
                        "[greet.word]))'"),
              "hello\n");

    onHost("/usr/bin/python3 -m venv --without-pip ~/envs/work; cp wheel/greet.py "
           "~/envs/work/lib/python*/site-packages");
    environment["VIRTUAL_ENV"] = home.path("envs/work");
    putOnPath(home.path("envs/work/bin"));
    EXPECT_EQ(inSandbox("python -c 'import greet, sys; print(greet.word, sys.prefix)'"),
              "hello " + home.path("envs/work") + "\n");
}

// The mock stands for a port that a container publishes on the host's loopback.
TEST_F(Builds, AContainersPortOnTheHostCanBeGrantedAlone)
{
    const MockServer container("127.0.0.1", 5432, "database\n");
    const MockServer neighbour("127.0.0.1", 5433, "other\n");
    const Words grant{"--rm", "--no-ask", "--allow-private", "loopback.example.test:5432"};
    EXPECT_EQ(inSandbox("curl -sS loopback.example.test:5432", grant), "database\n");
    EXPECT_NE(inside("curl -sS loopback.example.test:5433", grant).status, 0);
    EXPECT_EQ(neighbour.connections(), 0);
}

} // namespace paddock::test
