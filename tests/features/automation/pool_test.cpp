#include "tests/features/automation/automation_test.h"

#include <csignal>

namespace paddock::test {

class Pools : public AutomationTest {
protected:
    void SetUp() override
    {
        project.write("file", "first\n");
        succeed({"pool", "create", "warm", "--size", "2"});
    }

    Json pool() { return call("pool.list").at(0); }
    /// The names of its sandboxes, once it is full.
    Words whenFull()
    {
        Json now;
        EXPECT_TRUE(eventually([&] {
            now = pool();
            return now["size"] == now["ready"].size();
        }));
        return now["ready"];
    }
    bool isReplaced(const std::string& member)
    {
        return eventually([&] { return std::ranges::count(whenFull(), member) == 0; });
    }
    bool hasSandboxes(std::size_t count)
    {
        return eventually([&] { return call("sandbox.list").size() == count; });
    }
};

TEST_F(Pools, EachRunGetsAFreshProjectAndHome)
{
    for (int turn = 0; turn < 4; ++turn)
        EXPECT_EQ(succeed({"pool", "run", "warm", "--", "sh", "-c",
                           "echo x | tee -a file ~/h >/dev/null; cat file ~/h"}),
                  "first\nx\nx\n");
    EXPECT_EQ(paddock({"pool", "run", "warm", "--", "no-such-program"}).status, 127);
    EXPECT_EQ(pool()["taken"], 5);
    whenFull();
    EXPECT_TRUE(hasSandboxes(2));
}

TEST_F(Pools, ReplacesWhatIsTakenUsedOrLost)
{
    const std::string taken = call("pool.take", {{"pool", "warm"}})["name"];
    EXPECT_TRUE(isReplaced(taken));
    EXPECT_TRUE(listed(taken)["pool"].is_null());

    const std::string used = whenFull().front();
    EXPECT_EQ(listed(used)["pool"], "warm");
    succeed({"exec", used, "--", "touch", "work"});
    EXPECT_TRUE(isReplaced(used));

    const std::string lost = whenFull().front();
    succeed({"stop", lost});
    EXPECT_TRUE(isReplaced(lost));

    succeed({"pool", "rm", "warm"});
    EXPECT_TRUE(hasSandboxes(2));
    EXPECT_THAT(succeed({"diff", used}), HasSubstr("work"));
    EXPECT_EQ(listed(taken)["state"], "running");
}

TEST_F(Pools, RefreshAndResize)
{
    whenFull();
    project.write("file", "second\n");
    succeed({"pool", "refresh", "warm"});
    EXPECT_EQ(succeed({"pool", "run", "warm", "--", "cat", "file"}), "second\n");
    succeed({"pool", "resize", "warm", "1"});
    EXPECT_EQ(whenFull().size(), 1U);
    EXPECT_TRUE(hasSandboxes(1));
    for (const char* size : {"0", "65", "two"})
        EXPECT_NE(paddock({"pool", "resize", "warm", size}).status, 0) << size;
    EXPECT_THAT(paddock({"pool", "create", "warm"}).err, HasSubstr("already"));
    EXPECT_THAT(paddock({"pool", "create", "a/b"}).err, HasSubstr("letters"));
}

TEST_F(Pools, SaysWhyItCannotStartOneAndRecovers)
{
    project.write("paddock.toml", "[network]\nallow = [\"docs.example.test\"]\n");
    succeed({"pool", "refresh", "warm"});
    EXPECT_EQ(errorOf(api.call("pool.take", {{"pool", "warm"}})).code(), Error::Code::Untrusted);
    EXPECT_THAT(paddock({"pool", "ls"}).err, HasSubstr("paddock trust"));
    succeed({"trust"});
    EXPECT_EQ(succeed({"pool", "run", "warm", "--", "cat", "file"}), "first\n");
    EXPECT_TRUE(pool()["error"].is_null());
}

TEST_F(Pools, ADaemonThatDiesLeavesOnlyWhatWasTaken)
{
    const std::string taken = call("pool.take", {{"pool", "warm"}})["name"];
    succeed({"exec", taken, "--", "touch", "work"});
    whenFull();
    const pid_t daemon = call("daemon.status")["pid"];
    ASSERT_EQ(::kill(daemon, SIGKILL), 0);
    ASSERT_TRUE(eventually([&] { return paddock({"daemon", "status"}).status != 0; }));
    const Json left = json({"ls", "--json"});
    ASSERT_EQ(left.size(), 1U);
    EXPECT_EQ(left[0]["name"], taken);
}

} // namespace paddock::test
