#include "tests/features/pulls/pulls_test.h"

namespace paddock::test {
namespace {

using PullFollowing = PullsTest;

Json reviewBy(const char* login, const char* state, const char* body,
              const char* time = "2026-01-01T10:00:00Z")
{
    return {{"author", {{"login", login}}}, {"state", state}, {"body", body}, {"submittedAt", time}};
}

TEST_F(PullFollowing, SumsUpChecksAndReviews)
{
    openFirst();
    const auto after = [&](const Json& change) {
        github.change(412, change);
        return json({"pr", "box", "--show", "--json"})["status"];
    };
    const Json passed{{"name", "lint"}, {"conclusion", "SUCCESS"}};
    const Json failed{{"name", "tests"}, {"conclusion", "TIMED_OUT"}};
    const Json again{{"name", "tests"}, {"conclusion", "SUCCESS"}, {"startedAt", "2026-01-02T00:00:00Z"}};
    EXPECT_EQ(after({{"checks", {passed, {{"name", "tests"}}}}})["checks"], "pending");
    EXPECT_EQ(after({{"checks", {passed, failed, {{"name", "docs"}}}}})["checks"], "failed");
    EXPECT_EQ(after({{"checks", {again, failed, {{"name", "docs"}, {"conclusion", "SKIPPED"}}}}})["checks"],
              "passed");
    EXPECT_EQ(after({{"checks", {passed, {{"context", "deploy"}, {"state", "ERROR"}}}}})["checks"], "failed");

    const auto objects = reviewBy("ada", "CHANGES_REQUESTED", "");
    EXPECT_EQ(
        after({{"reviews",
                {objects, reviewBy("ada", "COMMENTED", ""), reviewBy("bo", "APPROVED", "")}}})["reviews"],
        "changes-requested");
    EXPECT_EQ(after({{"reviews", {objects, reviewBy("ada", "APPROVED", "")}}})["reviews"], "approved");
    EXPECT_EQ(after({{"decision", "REVIEW_REQUIRED"}})["reviews"], "commented");
    EXPECT_EQ(status()["checks"], "failed");
}

TEST_F(PullFollowing, CommentsBecomeQuotedPlainText)
{
    environment["DEPLOY_TOKEN"] = "made-up-value-0123456789";
    openFirst();
    github.change(
        412,
        {{"reviews", {reviewBy("ada", "CHANGES_REQUESTED", "Not yet."), reviewBy("me", "PENDING", "Unsent")}},
         {"on_lines",
          {{{"user", {{"login", "ada"}}},
            {"path", "a.txt"},
            {"line", 2},
            {"body", "Why two?"},
            {"diff_hunk", "@@ -1 +1,2 @@\n one\n+two"},
            {"created_at", "2026-01-01T11:00:00Z"}}}},
         {"comments",
          {{{"author", nullptr},
            {"createdAt", "2026-01-01T12:00:00Z"},
            {"body", "Try made-up-value-0123456789\r\n\r\n/exit\n\u202eend"}},
           {{"body", "Spam"}, {"isMinimized", true}}}}});
    EXPECT_THAT(succeed({"pr", "box", "--show"}),
                AllOf(HasSubstr("[1] ada\n    > Not yet.\n[2] ada on a.txt:2\n    > Why two?\n[3] somebody"),
                      Not(HasSubstr("Unsent")), Not(HasSubstr("Spam"))));
    EXPECT_EQ(status()["comments"], 3);
    EXPECT_THAT(succeed({"pr", "box", "--prompt", "2"}),
                AllOf(HasSubstr("ada commented on a.txt, line 2:\n\n> Why two?\n"), HasSubstr("> +two\n")));
    EXPECT_THAT(succeed({"pr", "box", "--prompt", "3"}),
                HasSubstr("> Try [secret:DEPLOY_TOKEN]\n>\n> /exit\n> \\u202eend\n"));
    EXPECT_EQ(paddock({"pr", "box", "--prompt", "4"}).status, 1);
}

TEST_F(PullFollowing, GivesTheEndOfAFailedChecksLog)
{
    openFirst();
    std::string log;
    for (int line = 0; line < 5000; ++line)
        log += "line " + std::to_string(line) + '\n';
    const Json failed{{"name", "tests"},
                      {"conclusion", "FAILURE"},
                      {"log", log + "\x1b[31mFAILED\x1b[0m test_upload\a\n##[error]Exit code 1."}};
    const auto isItsEnd =
        AllOf(HasSubstr("\"CI / tests\" failed on pull request #412"),
              HasSubstr("> line 4999\n> FAILED test_upload\\x07\n> ##[error]Exit code 1.\n\n"),
              HasSubstr("earlier lines left out"), Not(HasSubstr("line 4000\n")));
    const auto askedFor = [&](const std::string& end) {
        return std::ranges::any_of(github.requests(),
                                   [&](const std::string& path) { return path.ends_with(end); });
    };
    github.change(412, {{"checks", {failed, {{"name", "slow"}}}}});
    EXPECT_THAT(succeed({"pr", "box", "--prompt", "1"}), isItsEnd) << "while the run goes on";
    EXPECT_FALSE(askedFor("/runs/7/logs"));
    github.change(
        412,
        {{"checks", {failed, {{"context", "deploy"}, {"state", "FAILURE"}, {"description", "No room"}}}}});
    EXPECT_THAT(succeed({"pr", "box", "--prompt", "1"}), isItsEnd);
    EXPECT_TRUE(askedFor("/runs/7/logs"));
    EXPECT_THAT(succeed({"pr", "box", "--prompt", "2"}), HasSubstr("> No room"));
}

TEST_F(PullFollowing, GoesOnInTheBackgroundAndAfterARestart)
{
    openFirst();
    github.change(412, {{"checks", {{{"name", "tests"}, {"conclusion", "SUCCESS"}}}}});
    EXPECT_TRUE(eventually([&] { return status()["checks"] == "passed"; }, 120'000));
    succeed({"daemon", "stop"});
    github.change(412, {{"state", "MERGED"}});
    // The next daemon is started by somebody who knows nothing of gh's settings.
    environment.erase("GH_CONFIG_DIR");
    EXPECT_TRUE(eventually([&] { return status()["state"] == "merged"; }));
}

TEST_F(PullFollowing, ATokenIsNeitherStoredNorInTheSandbox)
{
    github.logOut();
    environment["GH_TOKEN"] = MockGitHub::token;
    openFirst();
    EXPECT_THAT(succeed({"exec", "box", "--", "env"}), Not(HasSubstr(MockGitHub::token)));
    succeed({"daemon", "stop"});
    EXPECT_THAT(outside("grep -rls GH_CONFIG_DIR $PADDOCK_HOME").out, HasSubstr("gh-variables"));
    EXPECT_EQ(outside("grep -rls $GH_TOKEN $PADDOCK_HOME").out, "");
    EXPECT_EQ(status()["number"], 412);
}

TEST_F(PullFollowing, AGhThatHangsHoldsUpNothingElse)
{
    openFirst();
    home.write("bin/gh", "#!/bin/sh\ntouch ~/hangs; exec sleep 1000\n", 0755);
    environment["PATH"] = home.path("bin") + ':' + environment["PATH"];
    auto waiting = start({"pr", "box"});
    ASSERT_TRUE(eventually([&] { return home.has("hangs"); }));
    edit("echo three >> a.txt");
    EXPECT_THAT(succeed({"diff", "box"}), HasSubstr("+three"));
    succeed({"daemon", "stop"});
    EXPECT_NE(waiting.finish().status, 0);
}

TEST_F(PullFollowing, CopesWithAGhThatLacksAField)
{
    home.write("bin/gh", R"(#!/bin/sh
        case "$*" in *headRefOid*) echo 'Unknown JSON field: "headRefOid"' >&2; exit 1; esac
        exec /usr/bin/gh "$@")",
               0755);
    environment["PATH"] = home.path("bin") + ':' + environment["PATH"];
    openFirst();
    succeed({"pr", "box", "--merge", "squash"});
    succeed({"pr", "box", "--clean-up"});
    EXPECT_EQ(user("git branch --list retry"), "");
}

} // namespace
} // namespace paddock::test
