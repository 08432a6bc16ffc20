#include "tests/policy/protection/policy_test.h"

namespace paddock::test {

using testing::ElementsAre;
using testing::HasSubstr;

class Limits : public PolicyTest {
protected:
    void startBox(const Words& options) const
    {
        Words arguments{"run", "--detach", "--name", "box"};
        arguments.insert(arguments.end(), options.begin(), options.end());
        succeed(arguments);
    }

    Json exec(const std::string& script) const
    {
        return must(text::decodeJson(
            paddock({"exec", "box", "--json", "--timeout", "50s", "--", "bash", "-c", script}).out));
    }

    /// The levels of a limit's events, with repeats folded.
    Words levels(const std::string& limit) const
    {
        Words seen;
        for (const Json& event : events("box", "limit"))
            if (event["limit"] == limit && (seen.empty() || seen.back() != event.value("level", "")))
                seen.push_back(event["level"]);
        return seen;
    }

    static std::string hold(int megabytes, const std::string& seconds)
    {
        return "perl -e 'vec($x, " + std::to_string(megabytes << 20) +
               ", 8) = 1; select undef, undef, undef, " + seconds + "'";
    }
};

TEST_F(Limits, DefaultsFitTheMachineAndSetNoDeadline)
{
    startBox({});
    const Json limits = listed("box")["limits"];
    const auto installed = ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE);
    EXPECT_LT(limits["memory"], installed);
    EXPECT_GE(limits["memory"], installed / 3);
    EXPECT_TRUE(limits["time_ms"].is_null());
    // What is called exact is held by a cgroup of the sandbox's own.
    const bool inCgroup = outside("cat /proc/$(pgrep -xn paddock-init)/cgroup").out !=
                          outside("cat /proc/$(pgrep -xn paddock-helper)/cgroup").out;
    EXPECT_EQ(limits["approximate"].size() < 4, inCgroup) << limits;
    EXPECT_THAT(succeed({"limits", "box"}), testing::ContainsRegex("disk .*approximate"));
}

TEST_F(Limits, AMisspeltOneIsRefusedAndChangesNothing)
{
    startBox({"--processes", "300"});
    auto daemon = connectApi();
    const auto set = [&](const Json& limits) {
        return daemon.call("limits.set", {{"sandbox", "box"}, {"limits", limits}});
    };
    const auto misspelt = set({{"processes", "400"}, {"memroy", "1G"}});
    ASSERT_FALSE(misspelt);
    EXPECT_THAT(misspelt.error().message(), HasSubstr("memroy"));
    EXPECT_EQ(listed("box")["limits"]["processes"], 300);
    EXPECT_EQ(must(set({{"processes", "400"}}))["limits"]["processes"], 400);
}

TEST_F(Limits, MemoryEndsTheProgramKeepsTheWorkAndCanBeRaised)
{
    startBox({"--memory", "64M"});
    EXPECT_EQ(exec("echo work > file; " + hold(20, "0.2"))["exit_code"], 0);
    EXPECT_THAT(levels("memory"), ElementsAre());

    const Json killed = exec(hold(200, "40"));
    EXPECT_EQ(killed["exit_code"], 137);
    EXPECT_EQ(killed["error"]["type"], "out-of-memory");
    EXPECT_THAT(levels("memory"), ElementsAre("warning", "hit"));
    EXPECT_THAT(exec("cat $PADDOCK_EVENTS").value("stdout", ""), HasSubstr("memory limit of 64 MB"));

    succeed({"limits", "box", "--memory", "400M"});
    EXPECT_EQ(exec(hold(200, "0.3"))["exit_code"], 0);
    succeed({"export", "box"});
    EXPECT_EQ(project.read("file"), "work\n");
}

TEST_F(Limits, AWarningComesWhileThereIsStillRoom)
{
    startBox({"--memory", "100M"});
    const Running holder = start({"exec", "box", "--", "sh", "-c", hold(85, "100")});
    ASSERT_TRUE(eventually([&] { return !levels("memory").empty(); }));
    EXPECT_THAT(levels("memory"), ElementsAre("warning"));
    EXPECT_EQ(listed("box")["alerts"].at(0)["level"], "warning");
    EXPECT_THAT(paddock({"limits", "box", "--memory", "20M"}).err, HasSubstr("end a program first"));
}

TEST_F(Limits, SharedMemoryCounts)
{
    startBox({"--memory", "64M"});
    EXPECT_EQ(exec("head -c 30M /dev/zero > /dev/shm/a")["exit_code"], 0);
    EXPECT_EQ(exec(hold(45, "40"))["error"]["type"], "out-of-memory");
    EXPECT_NE(exec("head -c 200M /dev/zero > /dev/shm/a")["exit_code"], 0);
    EXPECT_EQ(exec("rm /dev/shm/a; " + hold(45, "0.2"))["exit_code"], 0);
}

TEST_F(Limits, Processes)
{
    startBox({"--processes", "20"});
    const auto forks = [&](int count) {
        return exec("perl -e 'for (1.." + std::to_string(count) +
                    ") { $p = fork; last unless defined $p; "
                    "if (!$p) { sleep 100; exit } push @kids, $p } select undef, undef, undef, 1; "
                    "1 while waitpid(-1, 1) > 0; $n = kill 9, @kids; 1 while wait > 0; print $n; exit($n < " +
                    std::to_string(count) + ")'");
    };
    EXPECT_EQ(forks(10)["stdout"], "10");
    const Json refused = forks(60);
    EXPECT_LE(std::stoi(refused.value("stdout", "")), 20);
    EXPECT_EQ(refused["error"]["type"], "too-many-processes");
    EXPECT_THAT(levels("processes"), testing::IsSupersetOf({"warning", "hit"}));
    succeed({"limits", "box", "--processes", "100"});
    EXPECT_EQ(forks(60)["stdout"], "60");
}

TEST_F(Limits, CpuIsHeldWithoutJobControlNoticing)
{
    startBox({"--cpus", "0.2"});
    // Its share of the time is bounded from above, so a busy machine cannot fail this.
    const Json result = exec("set -m; TIMEFORMAT=%P; time perl -e '1 while (times)[0] < 0.6'");
    EXPECT_EQ(result["exit_code"], 0) << result;
    EXPECT_LT(std::stod(result.value("stderr", "")), 45);
    EXPECT_THAT(levels("cpus"), ElementsAre("warning", "hit"));
}

class DiskLimit : public Limits, public testing::WithParamInterface<const char*> {};

TEST_P(DiskLimit, StopsTheSandboxAndKeepsTheWork)
{
    startBox({"--disk", "20M"});
    const std::string open = std::string(GetParam()) + "; ";
    EXPECT_EQ(exec("echo work > file; " + open + "head -c 5M /dev/zero >&3")["exit_code"], 0);
    EXPECT_THAT(levels("disk"), ElementsAre());

    const Json stopped =
        exec("head -c 5M /dev/zero > /tmp/more; " + open + "head -c 30M /dev/zero >&3; sleep 40");
    EXPECT_EQ(stopped["error"]["type"], "disk-full") << stopped;
    EXPECT_THAT(levels("disk"), ElementsAre("warning", "hit"));
    succeed({"export", "box", "file"});
    EXPECT_EQ(project.read("file"), "work\n");
    // It starts again, so that the user can tidy up.
    EXPECT_EQ(exec("sleep 0.3; rm -f big ~/big")["exit_code"], 0);
}

INSTANTIATE_TEST_SUITE_P(
    Limits, DiskLimit,
    testing::Values("exec 3> big", "exec 3> /tmp/big", "exec 3> ~/big", "exec 3> /dev/shm/big",
                    "exec 3> /tmp/big; rm /tmp/big", "d=$(mktemp -d); exec 3> $d/big; chmod 0 $d",
                    "chmod -f 700 work/work; mkdir -p work/work; exec 3> work/work/big; chmod 0 work/work"));

TEST_F(Limits, TimeWarnsStopsAndCanBeLifted)
{
    const Outcome outcome = inside("echo work > file; sleep 100", {"--name", "box", "--timeout", "1500ms"});
    EXPECT_EQ(outcome.status, 124);
    EXPECT_THAT(outcome.err, HasSubstr("time limit of 1.5 s"));
    EXPECT_THAT(levels("time"), ElementsAre("warning", "hit"));
    EXPECT_EQ(events("box").back()["reason"], "timeout");
    succeed({"export", "box"});
    EXPECT_TRUE(project.has("file"));

    succeed({"limits", "box", "--timeout", "none"});
    EXPECT_EQ(exec("sleep 1.8")["exit_code"], 0);
    succeed({"limits", "box", "--timeout", "1s"});
    EXPECT_TRUE(eventually([&] { return listed("box")["state"] == "stopped"; }));
}

} // namespace paddock::test
