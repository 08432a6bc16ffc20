#include "tests/support/cli/cli_test.h"
#include "tests/support/cli/mock_server.h"

#include "core/base/sys/files.h"

namespace paddock::test {

using testing::HasSubstr;

class MainJob : public CliTest {
protected:
    void doWholeJob()
    {
        const MockServer server(publicAddress, 80, "from the docs\n");
        const std::string secret = home.write("private.txt", "secret\n");
        const std::string before = describeTree(project.path());

        Running agent =
            start({"run", "--name", "job", "--", "sh", "-c",
                   "echo two >> edited.txt; rm removed.txt; echo scratch > unwanted.txt; cat " + secret +
                       " || echo hidden; curl -sS -o fetched.txt http://docs.example.test/; exit 7"});
        const Json request = awaitRequest();
        EXPECT_EQ(request["sandbox"], "job");
        EXPECT_EQ(request["kind"], "host");
        EXPECT_EQ(request["target"], "docs.example.test:80");
        EXPECT_EQ(request["process"], "curl");
        EXPECT_EQ(listed("job")["state"], "running");
        EXPECT_EQ(server.connections(), 0);
        EXPECT_EQ(events("job", "exec").back()["argv"][0], "curl");

        succeed({"approve", request["id"]});
        const Outcome outcome = agent.finish();
        EXPECT_EQ(outcome.status, 7) << outcome;
        EXPECT_EQ(outcome.out, "hidden\n");
        EXPECT_EQ(outside("cat " + secret).out, "secret\n");

        // The connection that waited is the one that went on.
        const auto connects = events("job", "connect");
        ASSERT_EQ(connects.size(), 2U);
        EXPECT_EQ(connects[0]["verdict"], "hold");
        EXPECT_EQ(connects[1]["verdict"], "allow");
        EXPECT_EQ(connects[0]["connection"], connects[1]["connection"]);
        EXPECT_EQ(connects[1]["pid"], events("job", "exec").back()["pid"]);
        EXPECT_EQ(server.connections(), 1);
        EXPECT_EQ(describeTree(project.path()), before);

        std::map<std::string, std::string> statuses;
        for (const Json& change : json({"diff", "job", "--json"}))
            statuses[change["path"]] = change["status"];
        EXPECT_EQ(statuses, (std::map<std::string, std::string>{{"edited.txt", "modified"},
                                                                {"fetched.txt", "added"},
                                                                {"removed.txt", "deleted"},
                                                                {"unwanted.txt", "added"}}));
        EXPECT_EQ(outside("paddock diff job | git apply --check").status, 0);
        EXPECT_EQ(describeTree(project.path()), before);

        succeed({"export", "job", "edited.txt", "fetched.txt", "removed.txt"});
        EXPECT_EQ(project.read("edited.txt"), "one\ntwo\n");
        EXPECT_EQ(project.read("fetched.txt"), "from the docs\n");
        EXPECT_EQ(must(sys::statAt(AT_FDCWD, project.path("fetched.txt"))).st_uid, ::getuid());
        EXPECT_FALSE(project.has("removed.txt"));
        EXPECT_FALSE(project.has("unwanted.txt"));

        const Outcome refused = paddock({"rm", "job"});
        EXPECT_EQ(refused.status, 3);
        EXPECT_THAT(refused.err, HasSubstr("1 changed file"));
        succeed({"rm", "job", "--force"});
        EXPECT_EQ(json({"ls", "--json"}), Json::array());
    }

    void SetUp() override
    {
        project.write("edited.txt", "one\n");
        project.write("removed.txt", "to be removed\n");
    }
};

TEST_F(MainJob, InAGitRepository)
{
    commitAll();
    doWholeJob();
}

TEST_F(MainJob, InAPlainFolder)
{
    doWholeJob();
}

TEST_F(MainJob, ExportRefusesWhatTheUserChangedMeanwhile)
{
    ASSERT_EQ(inside("echo agent > edited.txt; echo new > new.txt", {"--name", "job"}).status, 0);
    project.write("edited.txt", "user\n");
    const Outcome refused = paddock({"export", "job"});
    EXPECT_EQ(refused.status, 3);
    EXPECT_THAT(refused.err, HasSubstr("edited.txt"));
    EXPECT_EQ(project.read("edited.txt"), "user\n");
    EXPECT_FALSE(project.has("new.txt"));

    succeed({"export", "job", "new.txt"});
    EXPECT_EQ(project.read("new.txt"), "new\n");
}

TEST_F(MainJob, ExportNeverWritesIntoGit)
{
    commitAll();
    const std::string before = describeTree(project.path(".git"));
    ASSERT_EQ(
        inside("echo x > .git/hooks/pre-commit && echo x > ok.txt && git add ok.txt && git commit -qnm work",
               {"--name", "job"})
            .status,
        0);
    EXPECT_NE(paddock({"export", "job", ".git/hooks/pre-commit"}).status, 0);
    succeed({"export", "job"});
    EXPECT_TRUE(project.has("ok.txt"));
    EXPECT_EQ(describeTree(project.path(".git")), before);
}

TEST_F(MainJob, WhatTheAgentLockedIsStillReviewedAndRemoved)
{
    ASSERT_EQ(inside("mkdir d; echo locked > d/f; chmod 0 d/f d", {"--name", "job"}).status, 0);
    EXPECT_THAT(succeed({"diff", "job"}), HasSubstr("+locked"));
    succeed({"rm", "job", "--force", "--purge"});
    EXPECT_EQ(outside("find $PADDOCK_HOME -name f").out, "");
}

using Demo = CliTest;

TEST_F(Demo, WithoutATerminalItPlaysBothPartsAndTidiesUp)
{
    const TempFolder temporary;
    environment["TMPDIR"] = temporary.path();
    const Outcome outcome = paddock({"demo"});
    EXPECT_EQ(outcome.status, 0) << outcome;
    for (const char* words :
         {"not an AI", "No such file", "curl in demo wants to connect to docs.demo.test:80",
          "the same connection went on", "+# Style guide", "exported src/greet.py"})
        EXPECT_THAT(outcome.out, HasSubstr(words));
    EXPECT_EQ(describeTree(temporary.path()), "");
    EXPECT_EQ(json({"ls", "--json"}), Json::array());
}

TEST_F(Demo, OnATerminalTheUserAnswers)
{
    Running demo = start({"demo"}, Running::Streams::Terminal);
    demo.await("Allow it?");
    demo.type("n\n");
    demo.await("Denied: nothing left");
    demo.await("Export these changes?");
    demo.type("y\n");
    EXPECT_EQ(demo.finish().status, 0);
    const std::string sample = listed("demo")["project"];
    EXPECT_THAT(must(sys::readFile(sample + "/src/greet.py")), HasSubstr("Hello"));
    EXPECT_FALSE(sys::exists(sample + "/STYLE.md"));
}

} // namespace paddock::test
