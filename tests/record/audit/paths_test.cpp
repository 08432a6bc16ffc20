#include "tests/support/cli/cli_test.h"

#include "core/base/sys/files.h"

namespace paddock::test {

using testing::HasSubstr;
using testing::Not;

class PathGrants : public CliTest {
protected:
    PathGrants()
    {
        home.write("data/set/a.txt", "alpha\n");
        home.write(".ssh/id", "made-up-key\n");
        project.write(".env", "HIDDEN=1\n");
    }
    void startBox() const { succeed({"run", "--detach", "--name", "box"}); }
    Outcome shell(const std::string& script) const
    {
        return paddock({"exec", "box", "--", "sh", "-c", script});
    }
    Json mount(Words words) const
    {
        words.insert(words.begin(), {"mount", "box", "--json"});
        return json(words);
    }
    Running ask(const std::string& words) const
    {
        return start({"exec", "box", "--", "sh", "-c", "paddock-ask path " + words + " --reason needed"});
    }
};

TEST_F(PathGrants, AFolderComesOnAYesReadOnlyAndGoesWhenRevoked)
{
    startBox();
    EXPECT_NE(shell("cat ~/data/set/a.txt").status, 0);
    Running asking = ask("~/data/set");
    const Json request = awaitRequest();
    EXPECT_EQ(request["kind"], "path");
    EXPECT_EQ(request["target"], home.path("data/set"));
    succeed({"approve", request["id"]});
    EXPECT_THAT(asking.finish().out, HasSubstr("It is at " + home.path("data/set")));
    EXPECT_EQ(shell("cat ~/data/set/a.txt").out, "alpha\n");
    EXPECT_THAT(shell("echo > ~/data/set/a.txt").err, HasSubstr("Read-only"));

    // Moving the folder above it does not keep it.
    EXPECT_EQ(shell("mv ~/data ~/moved && cat ~/moved/set/a.txt").out, "alpha\n");
    succeed({"revoke", request["id"]});
    EXPECT_EQ(shell("cat ~/moved/set/a.txt; grep -c /set /proc/self/mountinfo").out, "0\n");
    EXPECT_EQ(events("box", "unmount").size(), 1U);
}

TEST_F(PathGrants, ACopyCanBeWrittenAndTheHostStaysAsItIs)
{
    home.write("notes.txt", "mine\n");
    home.write("plain.txt", "plain\n");
    startBox();
    mount({home.path("data"), "--copy"});
    mount({"~/notes.txt", "--copy"});
    const Json plain = mount({"~/plain.txt"});
    EXPECT_EQ(shell("cd; echo new >> data/set/a.txt; echo more >> notes.txt; echo no >> plain.txt; "
                    "cat data/set/a.txt notes.txt plain.txt")
                  .out,
              "alpha\nnew\nmine\nmore\nplain\n");
    EXPECT_EQ(outside("cd; cat data/set/a.txt notes.txt plain.txt").out, "alpha\nmine\nplain\n");
    succeed({"revoke", plain["id"]});
    EXPECT_NE(shell("test -e ~/plain.txt").status, 0);
}

TEST_F(PathGrants, WhatWasShownIsWhatIsMounted)
{
    ASSERT_EQ(outside("ln -s data ~/link").status, 0);
    startBox();
    Running throughLink = ask("~/link/set");
    const Json request = awaitRequest();
    EXPECT_EQ(request["target"], home.path("data/set"));
    ASSERT_EQ(outside("ln -sfn .ssh ~/link").status, 0);
    succeed({"approve", request["id"]});
    EXPECT_EQ(throughLink.finish().status, 0);
    EXPECT_EQ(shell("ls ~/data/set").out, "a.txt\n");

    home.write("swapped/b", "");
    Running swapped = ask("~/swapped");
    const Json shown = awaitRequest();
    ASSERT_EQ(outside("rm -r ~/swapped; ln -s .ssh ~/swapped").status, 0);
    EXPECT_EQ(paddock({"approve", shown["id"]}).status, 3);
    EXPECT_NE(swapped.finish().status, 0);
    EXPECT_THAT(shell("cat ~/swapped/id ~/.ssh/id").out, Not(HasSubstr("made-up-key")));
}

TEST_F(PathGrants, KeysNeedASecondConfirmation)
{
    startBox();
    Running asking = ask("~/.ssh");
    const Json request = awaitRequest();
    EXPECT_THAT(paddock({"approve", request["id"]}).err, HasSubstr("--confirm"));
    EXPECT_THAT(paddock({"mount", "box", "~/.ssh/id"}).err, HasSubstr("--confirm"));
    EXPECT_NE(shell("cat ~/.ssh/id").status, 0);
    must(connectApi().call("request.approve", {{"id", request["id"]}, {"confirm", true}}));
    EXPECT_EQ(asking.finish().status, 0);
    EXPECT_EQ(shell("cat ~/.ssh/id").out, "made-up-key\n");
}

TEST_F(PathGrants, AFolderThatHoldsHomeProjectAndStateShowsNeitherOfTheLastTwo)
{
    const std::string above = sys::parentPath(home.path());
    ASSERT_TRUE(sys::isWithin(paddockHome.path(), above) && sys::isWithin(project.path(), above));
    startBox();
    EXPECT_THAT(paddock({"mount", "box", above}).err, HasSubstr("whole home"));
    EXPECT_EQ(paddock({"mount", "box", above, "--confirm", "--copy"}).status, 1);
    EXPECT_EQ(mount({above, "--confirm"})["target"], "/host" + above);
    const Outcome seen =
        shell("cat /host$HOME/data/set/a.txt; find /host$PWD /host" + paddockHome.path("state") +
              " -mindepth 1; touch ~/mine /tmp/mine && echo writable; mkdir /host/x /x");
    EXPECT_EQ(seen.out, "alpha\nwritable\n");
    EXPECT_THAT(seen.err, HasSubstr("Read-only"));
}

TEST_F(PathGrants, WhatWouldBeAWayOutIsRefusedWithoutAsking)
{
    ASSERT_EQ(outside("mkfifo ~/fifo ~/data/fifo; ln -s " + paddockHome.path("state") + " ~/state").status,
              0);
    startBox();
    for (const auto& path :
         {paddockHome.path("state/run"), home.path("state"), home.path("fifo"), project.path(),
          home.path("missing"), std::string("/proc/1"), std::string("/")}) {
        EXPECT_THAT(paddock({"mount", "box", path, "--confirm"}).err, HasSubstr("cannot be granted")) << path;
        EXPECT_NE(ask(path).finish().status, 0) << path;
    }
    EXPECT_EQ(events("box", "request").size(), 0U);

    // The host holds this FIFO open, so through a plain bind a write would get there.
    const auto reader = must(sys::openAt(AT_FDCWD, home.path("data/fifo"), O_RDONLY | O_NONBLOCK));
    mount({"~/data"});
    const std::string write = "dd of=$HOME/data/fifo oflag=nonblock conv=notrunc < /dev/null";
    EXPECT_NE(shell(write).status, 0);
    EXPECT_EQ(outside(write).status, 0);
}

TEST_F(PathGrants, RevokingOneLeavesThoseInsideIt)
{
    home.write("data/top.txt", "top\n");
    startBox();
    const Json outer = mount({"~/data"});
    mount({"~/data/set"});
    succeed({"revoke", outer["id"]});
    EXPECT_EQ(shell("cat ~/data/top.txt ~/data/set/a.txt").out, "alpha\n");
}

TEST_F(PathGrants, AProjectsGrantIsThereForTheFirstCommandOfALaterSandbox)
{
    startBox();
    mount({"~/data", "--for", "project"});
    mount({"~/.ssh", "--confirm"});
    succeed({"daemon", "stop"});
    EXPECT_EQ(inside("cat ~/data/set/a.txt ~/.ssh/id").out, "alpha\n");
}

TEST_F(PathGrants, AHiddenFileOfTheProjectDoesNotBecomeAChange)
{
    startBox();
    const std::string target = mount({".env", "--confirm"})["target"];
    EXPECT_EQ(shell("cat " + target).out, "HIDDEN=1\n");
    EXPECT_EQ(json({"diff", "box", "--json"}), Json::array());
}

} // namespace paddock::test
