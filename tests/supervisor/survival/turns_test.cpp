#include "tests/supervisor/survival/survival_test.h"

namespace paddock::test {
namespace {

const std::string turnShell = R"(
    begin() { echo "{\"prompt\": \"$1\"}" | paddock-ask report working; }
    end() { echo '{"reply": "done", "tokens": 10}' | paddock-ask report waiting; }
)";

TEST_P(Succession, EachTurnIsKeptOnceWithItsOwnFiles)
{
    launch(turnShell + "await end & for ((n = 1; ; ++n)); do begin $n; echo $n > f$n; end; tell $n; kill -0 "
                       "$! || break; done; echo $n > count");
    for (int round = 1; round <= 4; ++round) {
        ASSERT_TRUE(heard(std::to_string(2 * round)));
        replaceDaemon();
        succeed({"daemon", "start"});
    }
    release("end");
    const Json box = ended();
    const Json turns = json({"turns", "box", "--json"});
    ASSERT_THAT(turns, SizeIs(std::stoi(written("count"))));
    EXPECT_EQ(box["turns"], turns.size());
    EXPECT_EQ(box["tokens"], 10 * turns.size());
    std::size_t withoutDiff = 0;
    for (const Json& turn : turns) {
        EXPECT_EQ(turn["prompt"], turn["number"].dump());
        EXPECT_EQ(turn["state"], "done");
        // On a slow machine a hook may have given up on the daemon.
        if (turn["problem"].is_null())
            EXPECT_EQ(turn["files"], Json({'f' + turn["number"].dump()}));
        else
            ++withoutDiff;
    }
    EXPECT_LT(withoutDiff, turns.size());
}

TEST_F(Survival, WithNoDaemonAnAgentGoesOnAndItsTurnClaimsNoDiff)
{
    launch(turnShell +
           "begin one; touch a; end; tell first; await go; begin two; touch b; tell second; await end; end");
    ASSERT_TRUE(heard("first"));
    killDaemon();
    release("go");
    ASSERT_TRUE(heard("second"));
    ASSERT_TRUE(eventually([&] { return json({"turns", "box", "--json"}).size() == 2; }));
    release("end");
    ended();
    const Json turns = json({"turns", "box", "--json"});
    EXPECT_EQ(turns[0]["files"], Json({"a"}));
    EXPECT_EQ(turns[1]["state"], "done");
    EXPECT_EQ(turns[1]["commands"][0]["line"], "touch b");
    EXPECT_THAT(paddock({"rewind", "box", "2"}).err, HasSubstr("No daemon ran"));
    succeed({"rewind", "box", "1"});
}

} // namespace
} // namespace paddock::test
