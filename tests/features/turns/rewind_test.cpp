#include "tests/features/turns/turns_test.h"

namespace paddock::test {

/// An agent that keeps each prompt in its home, and makes a file of it.
class Rewinding : public TurnsTest {
protected:
    void startAgent(const std::string& history = "history = ['~/.talks']") const
    {
        paddockHome.write("config/agents/scribe.toml", "name = 'Scribe'\ncommand = ['sh', '-c', 'echo "
                                                       "\"[$1]\" > ~/resumed; exec sleep infinity', 'sh']\n"
                                                       "[run]\nresume = ['{conversation}']\n" +
                                                           history + '\n');
        startBox("box", {"--agent", "scribe"});
        for (const char* prompt : {"one", "two", "three"})
            ask(prompt);
    }

    void ask(const std::string& prompt, const std::string& name = "box") const
    {
        in(name, report("working", R"({"conversation": "talk", "prompt": ")" + prompt + "\"}") +
                     "mkdir -p ~/.talks; echo " + prompt + " | tee -a ~/.talks/talk ~/notes > " + prompt +
                     ".txt\n" + report("waiting", R"({"reply": "Did )" + prompt + "\"}"));
    }

    /// Its files, and then what it remembers.
    std::string state(const std::string& name = "box") const
    {
        return in(name, "shopt -s nullglob; echo *.txt / $(cat ~/.talks/talk 2>/dev/null)");
    }

    /// Returns the tag that takes it back.
    std::string rewind(int number) const
    {
        succeed({"rewind", "box", std::to_string(number)});
        return json({"snapshots", "box", "--json"}).back()["tag"];
    }
    bool resumes(const std::string& conversation) const
    {
        return eventually([&] { return in("box", "cat ~/resumed") == '[' + conversation + "]\n"; });
    }
};

TEST_F(Rewinding, FilesConversationAndTurnsGoBackAndComeBack)
{
    startAgent();
    EXPECT_EQ(turns()[1]["rewinds_conversation"], true);
    const auto backup = rewind(2);
    EXPECT_EQ(state(), "one.txt / one\n");
    EXPECT_TRUE(resumes("talk"));
    EXPECT_EQ(in("box", "wc -l < ~/notes"), "3\n") << "the rest of the home stays";
    EXPECT_EQ(listed("box")["last_words"], "Did one");
    EXPECT_EQ(listed("box")["activity"], "idle");

    ask("other");
    EXPECT_THAT(each("prompt"), ElementsAre("one", "other"));
    EXPECT_THAT(changedIn(2), ElementsAre("other.txt added"));
    EXPECT_EQ(listed("box")["turns"], 2);

    succeed({"restore", "box", backup});
    EXPECT_EQ(state(), "one.txt three.txt two.txt / one two three\n");
    EXPECT_THAT(each("prompt"), ElementsAre("one", "two", "three"));
    EXPECT_THAT(changedIn(3), ElementsAre("three.txt added"));

    succeed({"restore", "box", json({"snapshots", "box", "--json"}).back()["tag"]});
    EXPECT_EQ(state(), "one.txt other.txt / one other\n");
}

TEST_F(Rewinding, BeforeTheFirstTurnThereIsNoConversationAndTheWorkStillStopsARemoval)
{
    startAgent();
    rewind(2);
    ASSERT_TRUE(resumes("talk"));
    rewind(1);
    EXPECT_TRUE(resumes(""));
    EXPECT_EQ(state(), "/\n");
    EXPECT_THAT(turns(), IsEmpty());
    EXPECT_THAT(paddock({"rewind", "box", "1"}).err, HasSubstr("has no turn 1"));
    EXPECT_THAT(paddock({"rm", "box"}).err, HasSubstr("only in its snapshots"));
}

TEST_F(Rewinding, ATurnThatIsUnderWayIsKeptInTheBackup)
{
    startAgent();
    in("box", report("working", R"({"prompt": "four"})") + "touch four.txt");
    const auto backup = rewind(4);
    EXPECT_EQ(state(), "one.txt three.txt two.txt / one two three\n");
    succeed({"restore", "box", backup});
    EXPECT_THAT(each("state"), ElementsAre("done", "done", "done", "interrupted"));
    EXPECT_THAT(changedIn(4), ElementsAre("four.txt added"));
}

TEST_F(Rewinding, AnExportIsNotTakenBack)
{
    startAgent();
    EXPECT_THAT(paddock({"rewind", "box", "3"}).err, Not(HasSubstr("paddock undo")));
    ask("three");
    succeed({"export", "box"});
    EXPECT_THAT(paddock({"rewind", "box", "2"}).err, HasSubstr("`paddock undo box` takes back that export"));
    ask("other");
    succeed({"export", "box"});
    EXPECT_EQ(outside("echo *.txt").out, "one.txt other.txt three.txt two.txt\n");
}

TEST_F(Rewinding, APromptThatWaitedIsHandedBack)
{
    succeed({"run", "--detach", "--name", "box", "--", "cat"});
    in("box", report("working", R"({"prompt": "one"})"));
    succeed({"send", "box", "a precious prompt"});
    EXPECT_THAT(paddock({"rewind", "box", "1"}).err, HasSubstr("It was: a precious prompt"));
    EXPECT_THAT(listed("box")["notices"].dump(), HasSubstr("a precious prompt"));
}

TEST_F(Rewinding, AnAgentThatCannotForgetSaysSo)
{
    startAgent("");
    EXPECT_EQ(turns()[1]["rewinds_conversation"], false);
    EXPECT_THAT(paddock({"rewind", "box", "2"}).err, HasSubstr("Scribe still remembers"));
    EXPECT_EQ(state(), "one.txt / one two three\n");
}

TEST_F(Rewinding, AForkTriesAnotherWayAndLeavesItsSourceAlone)
{
    startAgent();
    const auto printed = succeed({"rewind", "box", "3", "--fork"});
    const auto fork = printed.substr(0, printed.size() - 1);
    EXPECT_EQ(listed(fork)["conversation"], "talk");
    EXPECT_EQ(listed(fork)["title"], "Fork of one");
    ask("other", fork);
    EXPECT_EQ(state(fork), "one.txt other.txt two.txt / one two other\n");
    EXPECT_THAT(each("prompt", fork), ElementsAre("one", "two", "other"));
    EXPECT_EQ(turns(fork)[0]["files"], Json({"one.txt"}));
    EXPECT_THAT(paddock({"rewind", fork, "1"}).err, HasSubstr("before the fork"));
    succeed({"rewind", fork, "3"});
    EXPECT_EQ(state(fork), "one.txt two.txt / one two\n");
    EXPECT_EQ(state(), "one.txt three.txt two.txt / one two three\n");
    EXPECT_THAT(each("prompt"), ElementsAre("one", "two", "three"));
}

} // namespace paddock::test
