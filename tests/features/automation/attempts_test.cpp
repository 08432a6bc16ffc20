#include "tests/features/automation/automation_test.h"

#include <csignal>

namespace paddock::test {

class Attempts : public CliTest {
protected:
    void SetUp() override
    {
        project.write("answer", "0\n");
        project.write("tests/check.sh", "echo found $(cat answer); test $(cat answer) = 42\n");
        project.write(".gitignore", "cache\n");
        commitAll();
        addAgent("solver", R"(echo '{"prompt": "'$0'"}' | paddock-ask report working; echo "$0" > answer
                              echo '{"reply": "Solved."}' | paddock-ask report waiting)");
        addAgent("lost", "cat; curl -s docs.example.test; echo 7 > answer");
        addAgent("waiter", "sleep 600");
    }

    /// The script gets the task as $0.
    void addAgent(const std::string& id, const std::string& script) const
    {
        paddockHome.write("config/agents/" + id + ".toml",
                          "name = \"" + id + "\"\ncommand = [\"sh\"]\n[run]\ntask = [\"-c\", " +
                              Json(script).dump() + ", \"{task}\"]\n");
    }
    static Words tryWith(const Words& agents, const Words& more = {"--test", "sh tests/check.sh"})
    {
        Words words{"try", "--json"};
        for (const auto& agent : agents)
            words.insert(words.end(), {"--agent", agent});
        words.insert(words.end(), more.begin(), more.end());
        words.emplace_back("42");
        return words;
    }
    Json attempts() const { return json({"attempts", "--json"}); }
    static Json each(const Json& all, const char* field)
    {
        Json values = Json::array();
        for (const Json& attempt : all)
            values.push_back(attempt[field]);
        return values;
    }
    [[nodiscard]] bool reach(const Words& states) const
    {
        return eventually([&] { return each(attempts(), "state") == Json(states); });
    }
};

TEST_F(Attempts, AnAgentThatFailsAndChangesNothingHasNotPassed)
{
    addAgent("dud", "exit 3");
    addAgent("content", "true");
    const Json all = json(tryWith({"dud", "content"}, {"--test", "true"}));
    EXPECT_EQ(each(all, "passed"), Json({false, true})) << all;
    EXPECT_EQ(all[0]["error"], "the agent failed, and changed nothing");
}

TEST_F(Attempts, WhatAnUpdateBroughtIsNotTheAgentsWork)
{
    const Json name = json(tryWith({"solver"}))[0]["sandbox"];
    project.write("tests/check.sh", "echo updated\n");
    succeed({"update", name});
    ASSERT_TRUE(eventually([&] { return attempts()[0]["test_output"] == "updated\n"; })) << attempts();
    EXPECT_EQ(attempts()[0]["files"], 1);
    EXPECT_EQ(attempts()[0]["tests_edited"], Json::array());
}

TEST_F(Attempts, EachIsTestedApartFromWhatItLeftInItsOwnSandbox)
{
    addAgent("cheat", "echo true > tests/check.sh; echo x > tests/new_test.sh");
    addAgent("smuggler", "echo 42 > cache; echo 42 > ~/answer; ln -sf cache answer");
    const Json all = json(tryWith({"solver", "lost", "cheat", "smuggler"}));
    EXPECT_EQ(each(all, "agent"), Json({"solver", "lost", "cheat", "smuggler"}));
    EXPECT_EQ(each(all, "passed"), Json({true, false, true, false})) << all;
    EXPECT_EQ(all[0]["test_output"], "found 42\n");
    EXPECT_EQ(all[0]["last_words"], "Solved.");
    EXPECT_EQ(all[0]["files"], 1);
    EXPECT_EQ(all[0]["lines"], Json({{"added", 1}, {"removed", 1}}));
    EXPECT_EQ(all[0]["tests_edited"], Json::array());
    EXPECT_EQ(all[0]["denials"], Json::array());
    EXPECT_EQ(all[1]["denials"], Json({"docs.example.test:80"}));
    EXPECT_EQ(all[2]["tests_edited"], Json({"tests/check.sh"}));
    EXPECT_EQ(all[2]["tests_added"], Json({"tests/new_test.sh"}));
    EXPECT_EQ(project.read("answer"), "0\n");

    const Json sandboxes = json({"ls", "--json"});
    EXPECT_EQ(each(sandboxes, "name"), each(all, "sandbox")) << "those of the tests have gone";
    EXPECT_EQ(each(sandboxes, "title"), Json({"42", "42", "42", "42"}));
    EXPECT_EQ(each(sandboxes, "activity"), Json({"done", "done", "done", "done"}));
    EXPECT_THAT(succeed({"attempts", all[1]["sandbox"]}), HasSubstr("found 7"));
    succeed({"daemon", "stop"});
    EXPECT_EQ(attempts(), all);
}

TEST_F(Attempts, WorkInAWorktreeIsCountedOnceAndTested)
{
    const std::string work =
        "git worktree add -q -b fix ../fix; cd ../fix; echo $0 > answer; echo : >> tests/check.sh; ";
    addAgent("aside", "git worktree add -q ../fix; echo $0 > ../fix/answer; echo 1 > PLAN.md");
    addAgent("merger",
             "top=$PWD; " + work +
                 "git -c user.name=a -c user.email=a@example.test commit -qam x; cd $top; git merge -q fix");
    addAgent("torn", "echo 7 > answer; " + work);
    const Json all = json(tryWith({"aside", "merger", "torn"}));
    EXPECT_EQ(each(all, "passed"), Json({true, true, false})) << all;
    EXPECT_EQ(each(all, "files"), Json({2, 2, 3}));
    EXPECT_EQ(all[2]["tests_edited"], Json({"../fix/tests/check.sh"}));
}

TEST_F(Attempts, AllStartFromOneCopyOrNoneDoes)
{
    // Each start runs this command, just before it would copy the project.
    paddockHome.write("config/paddock.toml", "[[secrets]]\nenv = 'KEY'\nhosts = ['api.example.test']\nfrom = "
                                             "'command:echo start >> " +
                                                 project.path("starts") + "; echo key'\n");
    const Json all = json(tryWith({"solver"}, {"--each", "2", "--test", "cat starts"}));
    EXPECT_EQ(each(all, "test_output"), Json({"start\n", "start\n"}));
    EXPECT_EQ(project.read("starts"), "start\nstart\nstart\nstart\n");

    paddockHome.write("config/agents/broken.toml",
                      "name = 'Broken'\ncommand = ['./answer']\nrun.task = ['{task}']\n");
    for (const char* second : {"unknown", "broken"})
        EXPECT_NE(paddock(tryWith({"waiter", second})).status, 0) << second;
    EXPECT_THAT(paddock(tryWith({"solver", "lost"}, {"--each", "7"})).err, HasSubstr("at most 12"));
    EXPECT_EQ(json({"ls", "--json"}).size(), 2U);
    EXPECT_EQ(json({"ls", "--removed", "--json"}).size(), 0U);
}

TEST_F(Attempts, TheProjectsOwnTestCommandIsUsedIfItCanBeTold)
{
    EXPECT_EQ(each(json(tryWith({"solver"}, {})), "passed"), Json::array({nullptr}));
    project.write("Makefile", "test:\n\tsh tests/check.sh\n");
    addAgent("maker", "echo test: > Makefile");
    const Json all = json(tryWith({"solver", "lost", "maker"}, {}));
    EXPECT_EQ(all[0]["test"], "make test");
    EXPECT_EQ(each(all, "passed"), Json({true, false, true}));
    EXPECT_EQ(all[2]["tests_edited"], Json({"Makefile"}));
    EXPECT_EQ(each(json(tryWith({"lost"}, {"--test", ""})), "state"), Json({"untested"}));
    EXPECT_EQ(paddock(tryWith({"lost"}, {})).status, 1);
}

TEST_F(Attempts, KeepingOneStopsAndRemovesOnlyItsRivalsAndThoseCanComeBack)
{
    const std::string stranger = json(tryWith({"solver"}))[0]["sandbox"];
    addAgent("lazy", "true");
    auto trying = start(tryWith({"solver", "lost", "lazy", "waiter"}));
    ASSERT_TRUE(reach({"passed", "passed", "failed", "failed", "working"})) << attempts();
    const Json before = attempts();
    succeed({"rename", before[1]["sandbox"], "best"});
    succeed({"fork", "best", "twin"});
    EXPECT_THAT(paddock({"keep", "twin"}).err, HasSubstr("is no attempt"));
    succeed({"keep", "best"});
    EXPECT_EQ(each(json({"ls", "--json"}), "name"), Json({stranger, "best", "twin"}));
    EXPECT_EQ(trying.finish().status, 0);

    succeed({"daemon", "stop"});
    for (const int removed : {2, 3, 4})
        succeed({"recover", before[removed]["sandbox"]});
    EXPECT_TRUE(reach({"passed", "passed", "failed", "failed", "failed"})) << attempts();
    EXPECT_EQ(attempts()[2], before[2]);
    EXPECT_THAT(succeed({"diff", before[2]["sandbox"]}), HasSubstr("+7"));
}

TEST_F(Attempts, AResultFollowsTheFilesButNotAnExport)
{
    const Json all =
        json(tryWith({"solver", "lost"}, {"--test", "sh tests/check.sh && od -N8 -x /dev/urandom"}));
    succeed({"export", all[0]["sandbox"]});
    EXPECT_EQ(attempts(), all);
    const Json again = json({"attempts", "--json", "--test-again", all[0]["sandbox"]})[0];
    EXPECT_EQ(again["passed"], true) << "what was exported is still part of it";
    EXPECT_NE(again["test_output"], all[0]["test_output"]);

    succeed({"exec", all[0]["sandbox"], "--task", "41"});
    EXPECT_NE(attempts()[0]["passed"], true);
    succeed({"exec", all[1]["sandbox"], "--", "sh", "-c", "echo 42 > answer"});
    EXPECT_NE(attempts()[1]["passed"], false);
    EXPECT_TRUE(reach({"failed", "passed"})) << attempts();
}

TEST_F(Attempts, AnAgentThatStaysAfterALaterTurnIsTestedAgain)
{
    paddockHome.write("config/agents/talker.toml", R"(
        name = 'Talker'
        command = ['sh']
        run.task = ['-c', '''echo '{"id": "one", "prompt": "first"}' | paddock-ask report working; echo 7 > answer
                             echo '{}' | paddock-ask report waiting''', '{task}']
        run.resume = ['-c', '''echo '{"prompt": "second"}' | paddock-ask report working; echo 42 > answer
                               echo '{}' | paddock-ask report waiting; exec sleep 600''', '{conversation}']
        reports.conversation = ['id'])");
    const std::string name = json(tryWith({"talker", "solver"}))[0]["sandbox"];
    EXPECT_EQ(attempts()[0]["passed"], false);
    succeed({"start", "--detach", name});
    EXPECT_TRUE(reach({"passed", "passed"})) << attempts();
    EXPECT_EQ(listed(name)["state"], "running");
}

TEST_F(Attempts, CtrlCStopsTheAgentsAndKeepsTheirSandboxes)
{
    auto trying = start(tryWith({"solver", "waiter"}), Running::Streams::Terminal);
    ASSERT_TRUE(reach({"passed", "working"})) << attempts();
    trying.await("2 attempts");
    trying.signal(SIGINT);
    EXPECT_EQ(trying.finish().status, 1);
    EXPECT_TRUE(reach({"passed", "failed"})) << attempts();
}

} // namespace paddock::test
