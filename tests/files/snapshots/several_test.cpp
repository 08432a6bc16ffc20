#include "tests/support/cli/box_test.h"

namespace paddock::test {

using testing::HasSubstr;
using testing::Not;
using Several = BoxTest;

TEST_F(Several, AFileThatTwoChangedIsMarkedUntilOneHasExportedIt)
{
    outside("seq 9 > both; touch own same");
    startBox("left");
    startBox("right");
    in("left", "sed -i s/1/L/ both; echo l > own; echo s > same");
    in("right", "sed -i s/9/R/ both; echo s > same");
    const auto marks = [&](const std::string& name) {
        Json found = Json::object();
        for (const Json& change : json({"diff", name, "--json"}))
            if (!change["also_changed_in"].empty())
                found[change.value("path", "")] = {change["also_changed_in"][0], change["flags"][0]["id"]};
        return found.dump();
    };
    EXPECT_EQ(marks("left"), R"({"both":["right","overlap"]})");
    EXPECT_EQ(marks("right"), R"({"both":["left","overlap"]})");
    EXPECT_THAT(paddock({"diff", "left"}).err, HasSubstr("both: Also changed in right"));
    EXPECT_THAT(paddock({"export", "left", "--dry-run"}).err, HasSubstr("both is also changed in right"));

    succeed({"export", "left"});
    EXPECT_EQ(marks("right"), "{}");
    succeed({"export", "right"});
    EXPECT_EQ(outside("tr -d '\\n' < both").out, "L2345678R");
}

TEST_F(Several, AVolumeIsSharedLiveByThoseThatNameItAndOutlastsThem)
{
    startBox("writer", {"--volume", "notes:/notes"});
    startBox("reader", {"--volume", "notes:~/in/notes"});
    in("writer", "echo one > /notes/file");
    EXPECT_EQ(in("reader", "cat ~/in/notes/file"), "one\n");
    EXPECT_EQ(inside("cat /notes/file || cat ~/in/notes/file").status, 1);
    succeed({"restore", "writer", "start"});
    EXPECT_EQ(in("writer", "cat /notes/file"), "one\n");
    EXPECT_EQ(json({"volume", "ls", "--json"})[0]["sandboxes"], Json({"writer", "reader"}));

    succeed({"rm", "reader"});
    EXPECT_THAT(paddock({"volume", "rm", "notes", "--force"}).err, HasSubstr("first stop writer"));
    succeed({"stop", "writer"});
    EXPECT_THAT(paddock({"volume", "rm", "notes"}).err, HasSubstr("--force"));
    succeed({"rm", "writer"});
    EXPECT_EQ(inside("cat /n/file; chmod 0 /n", {"--rm", "--volume", "notes:/n"}).out, "one\n");
    succeed({"volume", "rm", "notes"});
    EXPECT_EQ(json({"volume", "ls", "--json"}), Json::array());
}

TEST_F(Several, ARepositoryReachesAnotherProjectsVolumeOnlyWhereTrustSaysSo)
{
    const TempFolder other;
    ASSERT_EQ(outside("cd " + other.path() +
                      "; paddock run --rm --volume notes:/a --volume @notes:/b -- touch /a/private /b/shared")
                  .status,
              0);
    project.write("paddock.toml",
                  "version = 1\n[files]\nvolumes = [{ name = \"notes\", target = \"/a\" }]\n");
    EXPECT_EQ(inside("true").status, 125);
    EXPECT_THAT(succeed({"trust"}),
                AllOf(HasSubstr("volume \"notes\""), Not(HasSubstr("any of your projects"))));
    EXPECT_EQ(inside("ls /a && echo end").out, "end\n");

    project.write("paddock.toml",
                  "version = 1\n[files]\nvolumes = [{ name = \"@notes\", target = \"/a\" }]\n");
    EXPECT_THAT(succeed({"trust"}), HasSubstr("any of your projects"));
    EXPECT_EQ(inside("ls /a").out, "shared\n");
}

TEST_F(Several, ABadVolumeIsRefused)
{
    for (const std::string& volume :
         Words{"notes", ":/n", "../x:/n", "a/b:/n", "@:/n", "n:", "n:relative", "n:/", "n:~", "n:/usr/x",
               "n:/run/paddock", "n:/x/../etc", "n:" + project.path(), "n:" + project.path("sub")}) {
        const Outcome outcome = inside("true", {"--rm", "--volume", volume});
        EXPECT_EQ(outcome.status, 125) << volume;
        EXPECT_THAT(outcome.err, HasSubstr("volume")) << volume;
    }
    EXPECT_THAT(inside("true", {"--rm", "--volume", "a:/n", "--volume", "b:/n/inner"}).err,
                HasSubstr("in another volume"));
    EXPECT_EQ(inside("true", {"--rm", "--volume", "a:/n", "--volume", "b:/m"}).status, 0);
}

} // namespace paddock::test
