#include "core/api/types/tasks.h"
#include "tests/features/turns/turns_test.h"
#include "tests/support/cli/mock_server.h"

namespace paddock::test {

using Marking = TurnsTest;

TEST_F(Marking, ATurnsDiffIsExactlyWhatHappenedBetweenItsEnds)
{
    startBox();
    in("box", "echo x > before\n" + turnOf("one", "echo 4 >> kept; mkdir build; echo o > build/o") +
                  "echo x > between\n" + turnOf("two", "rm kept; echo n > new") + "echo x > after");
    const Json all = turns();
    ASSERT_THAT(all, SizeIs(2));
    EXPECT_EQ(all[0]["number"], 1);
    EXPECT_EQ(all[0]["reply"], "Did one");
    EXPECT_EQ(all[0]["files"], Json({"kept"}));
    EXPECT_EQ(all[1]["files"], Json({"kept", "new"}));
    EXPECT_EQ(all[1]["lines"], Json({{"added", 1}, {"removed", 4}}));
    EXPECT_THAT(changedIn(2), ElementsAre("kept deleted", "new added"));
    EXPECT_THAT(succeed({"diff", "box", "--turn", "1"}), HasSubstr(" 3\n+4\n"));
    EXPECT_THAT(json({"snapshots", "box", "--json"}), IsEmpty());
    EXPECT_TRUE(eventually([&] { return listed("box")["lines"] == Json({{"added", 4}, {"removed", 3}}); }));

    succeed({"export", "box"});
    EXPECT_THAT(changedIn(2), ElementsAre("kept deleted", "new added"));
    EXPECT_THAT(changes("box"), ElementsAre("build added"));
    EXPECT_THAT(succeed({"diff", "box", "--all", "--stat"}), HasSubstr("between"));
    succeed({"rm", "box"});

    succeed({"recover", "box"});
    EXPECT_THAT(each("prompt"), ElementsAre("one", "two"));
    EXPECT_THAT(paddock({"diff", "box", "--turn", "3"}).err, HasSubstr("has no turn 3"));
    EXPECT_THAT(paddock({"diff", "box", "--turn", "1x"}).err, HasSubstr("not the number of a turn"));
}

TEST_F(Marking, TheStateIsTrueThroughAQuestionAnInterruptionAndAStop)
{
    startBox();
    in("box", report("waiting"));
    EXPECT_EQ(listed("box")["activity"], "idle");
    in("box", report("working", R"({"prompt": "\n Add retries\nto the upload"})") + "touch a\n" +
                  report("waiting", R"({"question": "How many?"})"));
    ASSERT_TRUE(becomes("asks"));
    EXPECT_EQ(listed("box")["title"], "Add retries");
    EXPECT_EQ(listed("box")["last_words"], "How many?");
    EXPECT_THAT(each("state"), ElementsAre("working"));
    EXPECT_THAT(changedIn(1), ElementsAre("a added"));

    in("box", report("working"));
    ASSERT_TRUE(becomes("working"));
    in("box", "touch b\n" + report("waiting", R"({"reply": "Three.", "tokens": 70})") + report("waiting"));
    const Json done = listed("box");
    EXPECT_EQ(done["activity"], "done");
    EXPECT_EQ(done["last_words"], "Three.");
    EXPECT_EQ(done["unread"], true);
    EXPECT_EQ(done["tokens"], 70);
    EXPECT_EQ(turns()[0]["tokens_reported"], true);
    EXPECT_EQ(turns()[0]["files"], Json({"a", "b"}));
    must(connectApi().call(api::SandboxMarkSeen{"box"}));
    EXPECT_EQ(listed("box")["unread"], false);

    in("box", report("working", R"({"prompt": "two"})") + report("interrupted"));
    EXPECT_EQ(listed("box")["activity"], "idle");
    in("box", report("working", R"({"prompt": "three"})") + "touch c\n" +
                  report("working", R"({"prompt": "four"})") + "touch d");
    succeed({"stop", "box"});
    EXPECT_EQ(listed("box")["activity"], "interrupted");
    EXPECT_EQ(listed("box")["title"], "Add retries");
    EXPECT_THAT(each("state"), ElementsAre("done", "interrupted", "interrupted", "interrupted"));
    EXPECT_THAT(changedIn(3), ElementsAre("c added"));
    EXPECT_THAT(changedIn(4), ElementsAre("d added"));
}

TEST_F(Marking, APowerCutInterruptsTheTurnAndKeepsItsDiff)
{
    succeed({"run", "--detach", "--name", "box", "--", "sleep", "infinity"});
    in("box", report("working", R"({"prompt": "one"})") + "touch a");
    ASSERT_THAT(turns(), SizeIs(1));
    crashMachine();
    EXPECT_EQ(listed("box")["activity"], "interrupted");
    EXPECT_THAT(each("state"), ElementsAre("interrupted"));
    EXPECT_THAT(changedIn(1), ElementsAre("a added"));
    succeed({"start", "--detach", "box"});
    EXPECT_EQ(listed("box")["activity"], "idle");
}

TEST_F(Marking, ATurnShowsTheCommandsThatMatterAndWhatTheyReached)
{
    const MockServer server(publicAddress, 80, "docs");
    outside("printf '#!/bin/sh\\nmkdir -p build; exit $1\\n' > test.sh; chmod +x test.sh");
    startBox("box", {"--no-ask", "--allow", "docs.example.test:80"});
    turn("earlier", "touch elsewhere");
    turn("one", R"(git status; cat kept | wc -l; echo a > tested; sleep 0.05
        bash -c 'timeout 60 ./test.sh 3' || env X=1 ./test.sh 0
        curl -s docs.example.test; curl -s other.example.test || true; sleep 0.05; echo b > untested)");
    const Json shown = turns()[1];
    Words commands;
    for (const Json& command : shown["commands"])
        commands.push_back(command["line"].get<std::string>() + (command["is_test"] ? " tests " : " ") +
                           (command["exit_code"] == 0 ? "ok" : "failed"));
    EXPECT_THAT(commands, ElementsAre("./test.sh 3 tests failed", "./test.sh 0 tests ok",
                                      "curl -s docs.example.test ok",
                                      testing::StartsWith("curl -s other.example.test")));
    EXPECT_GT(shown["programs"], 10);
    EXPECT_EQ(shown["hosts"], Json({"docs.example.test", "other.example.test"}));
    ASSERT_THAT(shown["requests"], SizeIs(1));
    EXPECT_EQ(shown["requests"][0]["target"], "other.example.test:80");
    EXPECT_EQ(shown["requests"][0]["allowed"], false);
    EXPECT_EQ(shown["untested"], Json({"untested"}));
    EXPECT_THAT(turns()[0]["hosts"], IsEmpty());
}

TEST_F(Marking, AnAgentsWordsStayTextAndHoldNoSecret)
{
    environment["MY_API_TOKEN"] = "made-up-value-12345";
    startBox();
    turn(R"(use made-up-value-12345 \u001b[2J)", "true");
    in("box",
       R"({ echo -n '{"prompt": "'; yes é | head -n 200000 | tr -d '\n'; echo '"}'; } | paddock-ask report working)");
    const auto printed = succeed({"turns", "box"}) + succeed({"ls"});
    EXPECT_THAT(printed, HasSubstr(R"(use [secret:MY_API_TOKEN] \x1b[2J)"));
    EXPECT_THAT(printed, Not(HasSubstr("\x1b")));
    EXPECT_THAT(each("prompt")[1], SizeIs(100'000));
    succeed({"daemon", "stop"});
    EXPECT_EQ(outside("grep -rl $MY_API_TOKEN $PADDOCK_HOME").out, "");
}

TEST_F(Marking, ReportedTokensHoldTheNextTurnAndNotTheOneThatIsOver)
{
    paddockHome.write("config/agents/counter.toml", "name = 'Counter'\ncommand = ['sh']\n[run]\ntask = "
                                                    "['-c', '{task}']\n[reports]\ntokens = ['tokens']\n");
    const auto spend = report("working", R"({"prompt": "go"})") + report("waiting", R"({"tokens": 120})");
    const auto run = [&](const std::string& name, const std::string& script) {
        return paddock(
            {"run", "--name", name, "--no-ask", "--agent", "counter", "--tokens", "100", "--task", script});
    };
    EXPECT_EQ(run("once", spend + "echo answered").out, "answered\n");
    EXPECT_EQ(run("twice", spend + spend + "sleep 20; echo answered").out, "");
    EXPECT_THAT(listed("twice")["notices"].dump(), HasSubstr("limit on tokens is used up"));
}

TEST_F(Marking, ASandboxWhoseTurnsCancelOutCanBeRecovered)
{
    startBox();
    turn("one", "echo draft > new");
    turn("two", "rm new");
    succeed({"rm", "box"});
    succeed({"recover", "box"});
    succeed({"rewind", "box", "2"});
    EXPECT_EQ(in("box", "cat new"), "draft\n");
}

TEST_F(Marking, ANameCanChangeAndAChosenOneIsNotUsedAgain)
{
    const auto chosen = [&] {
        succeed({"run", "--detach"});
        std::string name = json({"ls", "--json"}).back()["name"];
        succeed({"rm", "--purge", name});
        return name;
    };
    const auto first = chosen();
    succeed({"gc", "--all"});
    succeed({"daemon", "stop"});
    EXPECT_NE(chosen(), first);

    startBox();
    startBox("other");
    turn("one", "touch a");
    succeed({"fork", "box", "copy"});
    EXPECT_THAT(paddock({"rename", "box", "other"}).err, HasSubstr("already a sandbox"));
    EXPECT_THAT(paddock({"rename", "box", "Two words"}).err, HasSubstr("--title"));
    succeed({"rename", "box", "retries"});
    succeed({"rename", "retries", "--title", "Two words"});
    turn("two", "touch b", "retries");
    succeed({"daemon", "restart"});
    EXPECT_EQ(listed("box"), nullptr);
    EXPECT_EQ(listed("retries")["title"], "Two words");
    EXPECT_EQ(listed("copy")["forked_from"]["sandbox"], "retries");
    EXPECT_THAT(each("prompt", "retries"), ElementsAre("one", "two"));
    EXPECT_THAT(changes("retries"), ElementsAre("a added", "b added"));
    succeed({"rename", "retries", "--title", ""});
    EXPECT_EQ(listed("retries")["title"], "one");
}

} // namespace paddock::test
