#include "tests/features/automation/automation_test.h"

namespace paddock::test {

class Transfer : public AutomationTest {
protected:
    void SetUp() override
    {
        project.write("kept.txt", "the host's\n");
        succeed({"run", "--detach", "--name", "box"});
    }
    std::string inBox(const std::string& script) const
    {
        return succeed({"exec", "box", "--", "sh", "-c", script});
    }
};

TEST_F(Transfer, ALargeFileGoesInAndComesOutWhole)
{
    ASSERT_EQ(outside("head -c 5000000 /dev/urandom > ~/big; chmod +x ~/big").status, 0);
    succeed({"upload", "box", home.path("big"), "new/folder/"});
    EXPECT_EQ(inBox("test -x new/folder/big && cksum < new/folder/big"), outside("cksum < ~/big").out);
    succeed({"download", "box", "new/folder/big", home.path("back")});
    EXPECT_EQ(outside("cmp ~/big ~/back && test ! -x ~/back").status, 0);
    EXPECT_FALSE(project.has("new"));
    EXPECT_EQ(events("box", "upload")[0]["path"], project.path("new/folder/big"));
}

TEST_F(Transfer, AnUploadIsAChangeToReviewAndStartsAStoppedSandbox)
{
    succeed({"stop", "box"});
    EXPECT_EQ(errorOf(api.call("file.list", {{"sandbox", "box"}, {"path", "."}})).code(), Error::Code::State);
    EXPECT_EQ(paddock({"upload", "box", "-", "kept.txt"}, "new\n").status, 0);
    EXPECT_EQ(succeed({"download", "box", "kept.txt", "-"}), "new\n");
    EXPECT_THAT(succeed({"diff", "box"}), HasSubstr("+new"));
    EXPECT_EQ(project.read("kept.txt"), "the host's\n");
    EXPECT_EQ(call("file.list", {{"sandbox", "box"}, {"path", "."}}),
              Json::parse(R"([{"name": "kept.txt", "type": "file", "size": 4}])"));
}

TEST_F(Transfer, LinksResolveInsideAndOddFilesAreRefused)
{
    const auto secret = home.write("secret", "outside\n");
    inBox("ln -s " + secret + " absolute; ln -s ../../../../../../../.." + secret +
          " relative; ln -s kept.txt good; mkfifo fifo; ln -s /proc/self/root magic");
    EXPECT_EQ(succeed({"download", "box", "good", "-"}), "the host's\n");
    for (const std::string path : {"absolute", "relative", "fifo", "/dev/zero", "/proc/1/environ", "/usr"}) {
        EXPECT_EQ(paddock({"download", "box", path, "-"}).status, 1) << path;
        EXPECT_EQ(paddock({"upload", "box", "-", path}, "overwritten").status, 1) << path;
    }
    EXPECT_EQ(paddock({"download", "box", "magic" + secret, "-"}).status, 1);
    EXPECT_THAT(paddock({"upload", "box", "-", "/usr/bin/new"}, "x").err, HasSubstr("Read-only"));
    EXPECT_EQ(home.read("secret"), "outside\n");
}

TEST_F(Transfer, ADownloadReplacesNothingUnasked)
{
    const auto mine = home.write("mine", "mine\n");
    EXPECT_EQ(paddock({"download", "box", "kept.txt", mine}).status, 3);
    EXPECT_EQ(paddock({"download", "box", "absent", mine, "--force"}).status, 1);
    EXPECT_EQ(outside("cat ~/mine; ls -A ~ | grep paddock-").out, "mine\n");
    succeed({"download", "box", "kept.txt", mine, "--force"});
    EXPECT_EQ(home.read("mine"), "the host's\n");
}

} // namespace paddock::test
