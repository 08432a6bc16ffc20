#include "core/base/sys/files.h"
#include "tests/isolation/containers/container_test.h"

namespace paddock::test {

using testing::HasSubstr;

class ContainerGrant : public ContainerTest {
protected:
    void awaitContainers(const std::string& name) const
    {
        ASSERT_TRUE(eventually([&] {
            const Json entry = listed(name);
            return entry["state"] == "running" && entry["reach"]["containers"] == true;
        }));
    }

    /// Whether there is an engine's socket, how many ranges of ids there are, and what nesting gives.
    const std::string survey = "test -e /var/run/docker.sock && echo engine; wc -l </proc/self/uid_map; "
                               "unshare -U true 2>/dev/null && echo nests; true";
};

TEST_F(ContainerGrant, ASandboxWithoutItHasNothingMore)
{
    EXPECT_EQ(inside(survey).out, "1\n");
    EXPECT_EQ(inside(survey, {"--rm", "--containers"}).out, "engine\n2\nnests\n");
    EXPECT_EQ(inside(survey).out, "1\n");

    startBox("box", {"--no-ask"});
    EXPECT_THAT(in("box", "docker --version"), HasSubstr("Docker version"));
    const Outcome outcome = paddock({"exec", "box", "docker", "ps"});
    EXPECT_EQ(outcome.status, 125);
    EXPECT_THAT(outcome.err, HasSubstr("denied: containers"));
}

TEST_F(ContainerGrant, InitProposesItForAComposeFileAndItNeedsTrust)
{
    EXPECT_THAT(succeed({"init", "--dry-run"}), testing::Not(HasSubstr("containers")));
    project.write("compose.yaml", "services: {}\n");
    const std::string proposal = succeed({"init", "--dry-run"});
    EXPECT_THAT(proposal, HasSubstr("[system]\ncontainers = true # for compose.yaml\n"));

    project.write("paddock.toml", proposal);
    const Outcome untrusted = inside(survey);
    EXPECT_EQ(untrusted.status, 125);
    EXPECT_THAT(untrusted.err, HasSubstr("paddock trust"));
    succeed({"trust"});
    EXPECT_EQ(inside(survey).out, "engine\n2\nnests\n");
}

TEST_F(ContainerGrant, AYesToTheFirstCommandRestartsTheSandbox)
{
    succeed({"run", "--detach", "--name", "box", "--", "sh", "-c",
             "echo began >>~/starts; docker run --rm $IMAGE echo ran >>log.txt && sleep 1d"});
    const Json request = awaitRequest();
    EXPECT_EQ(request["kind"], "containers");
    EXPECT_THAT(request.value("risk", ""), HasSubstr("restarts the sandbox"));
    succeed({"approve", request["id"]});
    awaitContainers("box");
    EXPECT_TRUE(
        eventually([&] { return in("box", "cat ~/starts log.txt || true") == "began\nbegan\nran\n"; }));

    succeed({"stop", "box"});
    EXPECT_EQ(in("box", survey), "engine\n2\nnests\n");
    EXPECT_EQ(inside(survey).out, "1\n");
}

TEST_F(ContainerGrant, AYesForTheProjectLastsUntilItIsTakenBack)
{
    startBox("box");
    startBox("other");
    in("other", "touch /tmp/same-run");
    Running asking = start({"exec", "box", "docker", "ps"});
    const std::string id = awaitRequest()["id"];
    succeed({"approve", id, "--for", "project"});
    awaitContainers("box");
    EXPECT_EQ(in("other", "cd /tmp; ls same-run; " + survey), "same-run\n1\n");
    EXPECT_EQ(inside(survey).out, "engine\n2\nnests\n");
    succeed({"revoke", id});
    EXPECT_EQ(inside(survey).out, "1\n");
}

TEST_F(ContainerGrant, ANoChangesNothing)
{
    startBox();
    in("box", "touch /tmp/same-run");
    Running asking = start({"exec", "box", "docker", "ps"});
    succeed({"deny", awaitRequest()["id"]});
    EXPECT_THAT(asking.finish().err, HasSubstr("the user said no"));
    EXPECT_EQ(in("box", "cd /tmp; ls same-run; " + survey), "same-run\n1\n");
}

TEST_F(ContainerGrant, AMissingRangeGetsTheCommandThatMendsIt)
{
    const auto lent = must(sys::readFile("/etc/subuid"));
    must(sys::writeFileAt(AT_FDCWD, "/etc/subuid", "tester:700000:10\nother:800000:65536\nbroken\n"));
    const Outcome started = inside("true", {"--rm", "--containers"});
    const Outcome asked = inside("docker ps", {"--name", "box"});
    must(sys::writeFileAt(AT_FDCWD, "/etc/subuid", lent));
    for (const Outcome& outcome : {started, asked}) {
        EXPECT_EQ(outcome.status, 125);
        EXPECT_THAT(outcome.err,
                    HasSubstr("sudo usermod --add-subuids 865536-931071 --add-subgids 865536-931071 tester"));
    }
    EXPECT_EQ(inside("docker ps -q", {"--rm", "--containers"}).status, 0);
}

TEST_F(ContainerGrant, AMissingPodmanGetsTheCommandThatMendsIt)
{
    const Outcome outcome = outside(R"(unshare -rm sh -c 'mount --bind /dev/null /usr/bin/podman
        paddock run --rm --containers true; echo $?; paddock daemon stop >/dev/null 2>&1')");
    EXPECT_EQ(outcome.out, "125\n");
    EXPECT_THAT(outcome.err, HasSubstr("run `sudo apt install podman`"));
}

} // namespace paddock::test
