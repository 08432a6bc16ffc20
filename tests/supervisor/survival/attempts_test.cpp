#include "tests/supervisor/survival/survival_test.h"

namespace paddock::test {
namespace {

const std::string attemptSteps = "tell() { curl -s docs.example.test/told/$1 >/dev/null; }\n"
                                 "await() { curl -s docs.example.test/await/$1 >/dev/null; }\n";

/// Its task is a script.
const std::string scriptProfile = "name = 'Script'\ncommand = ['bash']\nrun.task = ['-c', '{task}']\n";

TEST_P(Succession, TryGoesOnAndATestThatWasCutShortRunsAgain)
{
    paddockHome.write("config/agents/script.toml", scriptProfile);
    auto trying = start({"try", "--agent", "script", "--test",
                         attemptSteps + "tell testing; await verdict; test -e made",
                         attemptSteps + "tell working; await go; touch made"},
                        Running::Streams::Terminal);
    ASSERT_TRUE(heard("working"));
    trying.await("1 attempt");
    replaceDaemon();
    release("go");
    ASSERT_TRUE(heard("testing"));
    replaceDaemon();
    release("verdict");
    const auto tried = trying.finish();
    ASSERT_EQ(tried.status, 0) << tried;
    EXPECT_EQ(json({"attempts", "--json"})[0]["passed"], true);
    EXPECT_THAT(json({"ls", "--json"}), SizeIs(1));
}

TEST_F(Survival, AnAttemptThatEndsWithNoDaemonIsTestedByTheNextWithItsCallersVariables)
{
    paddockHome.write("config/agents/script.toml", scriptProfile);
    setPolicy("[env]\npass = ['WANTED']\n");
    environment["WANTED"] = "a-word-of-the-callers";
    succeed({"try", "--detach", "--agent", "script", "--test", "test -n \"$WANTED\" && test -e made",
             attemptSteps + "await go; curl -s other.example.test; touch made; tell done"});
    environment.erase("WANTED");
    killDaemon();
    release("go");
    ASSERT_TRUE(heard("done"));
    Json attempt;
    EXPECT_TRUE(
        eventually([&] { return (attempt = json({"attempts", "--json"})[0])["passed"].is_boolean(); }));
    EXPECT_EQ(attempt["passed"], true) << attempt;
    EXPECT_EQ(attempt["denials"], Json({"other.example.test:80"}));
    EXPECT_TRUE(attempt["duration_ms"].is_number());
    EXPECT_EQ(outside("grep -rlas a-word-of-the-callers $PADDOCK_HOME").out, "");
}

TEST_F(Survival, AnAttemptIsTestedAfterAPowerCut)
{
    paddockHome.write("config/agents/script.toml", scriptProfile);
    succeed({"try", "--detach", "--agent", "script", "--test", "test -e made",
             attemptSteps + "touch made; tell done; await never"});
    ASSERT_TRUE(heard("done"));
    crashMachine();
    EXPECT_TRUE(eventually([&] { return json({"attempts", "--json"})[0]["passed"] == true; }));
}

} // namespace
} // namespace paddock::test
