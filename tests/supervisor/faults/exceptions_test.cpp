#include "tests/supervisor/faults/planted_test.h"

namespace paddock::test {
namespace {

using testing::HasSubstr;

constexpr const char* plantedError = "Paddock met an internal error (planted)";

/// Beside the sandbox that fails, another goes on.
class Exceptions : public PlantedTest {
protected:
    void expectOnlyItEnded(const Outcome& outcome)
    {
        EXPECT_NE(outcome.status, 0) << outcome;
        EXPECT_THAT(outcome.out + outcome.err, HasSubstr(plantedError));
        const Json failed = listed("failing");
        EXPECT_EQ(failed["state"], "interrupted");
        EXPECT_THAT(failed["notices"].dump(), HasSubstr(plantedError));
        EXPECT_THAT(succeed({"diff", "failing"}), HasSubstr("+kept"));
        EXPECT_EQ(succeed({"exec", "failing", "--", "cat", "work"}), "kept\n");
    }
};

TEST_F(Exceptions, OneInASandboxsOutputEndsThatSandboxAndNoOther)
{
    Running other = start({"run", "--name", "other", "--", "sh", "-c", "echo ready; cat"});
    other.await("ready");
    expectOnlyItEnded(inside("echo kept > work; printf 'throw-%s' here; sleep 600", {"--name", "failing"}));
    EXPECT_EQ(other.finish("still here\n").out, "ready\nstill here\n");
}

class ThreadExceptions : public Exceptions, public testing::WithParamInterface<const char*> {};

TEST_P(ThreadExceptions, OneOnAThreadOfASandboxEndsThatSandbox)
{
    Running failing = start({"run", "--name", "failing", "--no-ask", "--", "bash", "-c",
                             "echo kept > work; echo ready; while sleep 0.05; do getent hosts a.test; done"});
    failing.await("ready");
    EXPECT_EQ(listed("failing")["state"], "running");
    faults.write(std::string("throw-") + GetParam(), "");
    expectOnlyItEnded(failing.finish());
}

INSTANTIATE_TEST_SUITE_P(Each, ThreadExceptions,
                         testing::Values("watcher", "gate", "monitor", "disk-monitor"),
                         [](const auto& thread) { return std::string(thread.param).substr(0, 4); });

TEST_F(Exceptions, OneOnAWorkerFailsThatCall)
{
    project.write("paddock.toml", "# throw-here\n");
    for (const Words& words : {Words{"run", "--", "true"}, Words{"policy", "explain"}})
        EXPECT_THAT(paddock(words).err, HasSubstr(plantedError));
    EXPECT_EQ(json({"ls", "--json"}).size(), 0U);
    ASSERT_EQ(outside("rm paddock.toml").status, 0);
    EXPECT_EQ(inside("echo fine").out, "fine\n");
}

TEST_F(Exceptions, OneInAStartLeavesTheSandboxStoppedAndUnlocked)
{
    ASSERT_EQ(inside("echo kept > work", {"--name", "box"}).status, 0);
    project.write("paddock.toml", "# throw-here\n");
    EXPECT_THAT(paddock({"exec", "box", "--", "true"}).err, HasSubstr(plantedError));
    EXPECT_EQ(listed("box")["state"], "stopped");
    ASSERT_EQ(outside("rm paddock.toml").status, 0);
    EXPECT_EQ(succeed({"exec", "box", "--", "cat", "work"}), "kept\n");
}

TEST_F(Exceptions, OneOnASandboxsStrandFailsThatCallAndLosesNoWork)
{
    project.write("work", "first\n");
    ASSERT_EQ(inside("printf 'throw-%s\\n' here > work", {"--name", "box"}).status, 0);
    EXPECT_THAT(paddock({"diff", "box"}).err, HasSubstr(plantedError));
    EXPECT_NE(paddock({"rm", "box"}).status, 0);
    succeed({"exec", "box", "--", "sh", "-c", "echo second > work"});
    EXPECT_THAT(succeed({"diff", "box"}), HasSubstr("+second"));
}

TEST_F(Exceptions, OneOnTheLoginsThreadEndsNothing)
{
    faults.write("throw-logins", "");
    EXPECT_TRUE(eventually([&] {
        EXPECT_EQ(inside("mkdir -p ~/.codex; echo {} > ~/.codex/auth.json", {}).status, 0);
        return !faults.has("throw-logins");
    }));
    EXPECT_EQ(inside("echo fine").out, "fine\n");
}

} // namespace
} // namespace paddock::test
