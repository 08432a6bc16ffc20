#include "tests/features/turns/turns_test.h"

namespace paddock::test {
namespace {

class Comments : public TurnsTest {
protected:
    void add(const std::string& place, const std::string& text = "Why?") const
    {
        succeed({"comments", "box", "--add", place, "-m", text});
    }
    /// Such as "a:3-4 same".
    Words places() const
    {
        Words all;
        for (const Json& comment : json({"comments", "box", "--json"}))
            all.push_back(comment.value("path", "") + ':' + comment["first_line"].dump() + '-' +
                          comment["line"].dump() + ' ' + comment.value("fate", ""));
        return all;
    }
    Words answer() const { return changesOf({"comments", "box", "--answer", "--json"}); }
};

TEST_F(Comments, FollowTheirLinesThroughTurnsAndBack)
{
    startBox();
    turn("write", "seq -f 'line number %g' 30 > a");
    for (const char* place : {"a:3-4", "a:10", "a:15", "a:20", "a:25-27"})
        add(place);
    const Words written = places();
    EXPECT_THAT(written,
                ElementsAre("a:3-4 same", "a:10-10 same", "a:15-15 same", "a:20-20 same", "a:25-27 same"));

    turn("edit", "sed -i '1i top\\nnext' a; sed -i '/ 15$/d; / 20$/d; / 26$/d; s/ 10$/ ten/' a;"
                 "sed -i '/ ten$/i #!' a; echo line number 20 >> a");
    EXPECT_THAT(places(), ElementsAre("a:5-6 same", "a:13-13 changed", "a:17-17 gone", "a:31-31 same",
                                      "a:26-27 changed"));
    turn("rename", "mkdir src; mv a src/b; seq 40 > other");
    EXPECT_EQ(places()[0], "src/b:5-6 same");
    succeed({"export", "box"});
    EXPECT_EQ(places()[0], "src/b:5-6 same");
    turn("delete", "rm src/b; seq 50 > unlike");
    EXPECT_EQ(places()[0], "a:1-1 gone");
    EXPECT_THAT(succeed({"comments", "box"}), HasSubstr("its lines are gone\n   > line number 3\n"));

    succeed({"rewind", "box", "2"});
    EXPECT_EQ(places(), written);
}

TEST_F(Comments, FollowTheLinesOfAWorktree)
{
    startBox();
    turn("write", "git worktree add -q --detach ~/fix; echo a fourth line >> ~/fix/kept");
    const std::string path = turns()[0]["files"].at(0);
    ASSERT_THAT(path, testing::EndsWith("fix/kept"));
    auto daemon = connectApi();
    ASSERT_TRUE(
        daemon.call("comment.add", {{"sandbox", "box"}, {"path", path}, {"line", 4}, {"text", "Why?"}}));
    turn("edit", "sed -i '1i top' ~/fix/kept");
    EXPECT_THAT(places(), ElementsAre(path + ":5-5 same"));
    turn("remove", "git worktree remove --force ~/fix");
    EXPECT_THAT(places(), ElementsAre(testing::EndsWith(" gone")));
}

TEST_F(Comments, OutlastTheDaemonAndARemoval)
{
    startBox();
    turn("write", "echo one > a");
    add("a:1", "First");
    add("kept:2", "Second");
    succeed({"comments", "box", "--resolve", "1"});
    const Json before = json({"comments", "box", "--json"});
    EXPECT_EQ(before[0]["resolved"], true);
    succeed({"daemon", "stop"});
    succeed({"rm", "box", "--force"});
    succeed({"recover", "box"});
    EXPECT_EQ(json({"comments", "box", "--json"}), before);

    succeed({"comments", "box", "--reopen", "1", "--delete", "2"});
    EXPECT_EQ(succeed({"comments", "box"}), "1  a:1  not sent\n   > one\n   First\n");
}

TEST_F(Comments, NeedALineAndStayUnsentIfNobodyTakesThem)
{
    startBox();
    in("box", "head -c 9 /dev/zero > blob");
    for (const char* place : {"kept:4", "kept:0", "kept:3-2", "kept", "missing:1", "blob:1"})
        EXPECT_EQ(paddock({"comments", "box", "--add", place, "-m", "Why?"}).status, 1) << place;
    EXPECT_THAT(paddock({"comments", "box", "--resolve", "1"}).err, HasSubstr("there is no comment 1"));
    EXPECT_THAT(paddock({"comments", "box", "--send"}).err, HasSubstr("no comment waits"));
    add("kept:3");
    EXPECT_THAT(paddock({"comments", "box", "--send"}).err, HasSubstr("has no agent"));
    EXPECT_TRUE(json({"comments", "box", "--json"}).at(0)["sent"].is_null());
}

TEST_F(Comments, StartAStoppedAgentWhoseAnswerIsShownAlone)
{
    const std::string agent =
        "if [ ! -e a ]; then\n" + turnOf("write", "printf 'one\\ntwo\\n' > a; touch b") + "exit; fi\n" +
        report("waiting") + "head -1 > ~/heard\n" + turnOf("mend", "sed -i '1i zero' a") + "exec cat";
    succeed({"run", "--name", "box", "--", "bash", "-ec", agent});
    add("a:1", "Settled");
    add("a:2", "Mend");
    succeed({"comments", "box", "--resolve", "1", "--send"});
    ASSERT_TRUE(eventually([&] { return each("reply") == Words{"Did write", "Did mend"}; }));
    EXPECT_EQ(in("box", "cat ~/heard"), "Please address these review comments.  a:2 > two Mend\n");
    EXPECT_THAT(succeed({"comments", "box"}), HasSubstr("2  a:3  sent\n"));

    EXPECT_THAT(paddock({"comments", "box", "--answer"}).err, HasSubstr("it says: Did mend"));
    EXPECT_THAT(answer(), ElementsAre("a modified"));
    turn("third", "touch c");
    turn("fourth", "echo d > d");
    EXPECT_THAT(answer(), ElementsAre("c added", "d added"));
}

class ProposedMessage : public TurnsTest {
protected:
    std::string commit(const Words& paths) const
    {
        Words arguments{"export", "box", "--branch", "work"};
        arguments.insert(arguments.end(), paths.begin(), paths.end());
        succeed(arguments);
        return outside("git log -1 --format=%B work").out;
    }
};

TEST_F(ProposedMessage, ComesFromTheTurnsBehindTheChosenFiles)
{
    outside("git config user.name T; git config user.email t@example.test");
    startBox();
    turn("Retry uploads.\\nThe store is busy.\\n\\nA long log", "echo 1 > upload");
    turn("Write the docs", "echo 1 > docs");
    turn("Back off", "echo 2 >> upload; echo 1 > backoff");
    EXPECT_EQ(commit({"upload", "backoff"}),
              "Retry uploads\n\nRetry uploads.\nThe store is busy.\n\n- Back off\n\n"
              "Change backoff and upload.\n\n");
    turn("Please address these review comments.\\n\\nupload:1", "echo 3 >> upload");
    EXPECT_EQ(commit({"upload"}), "Address review comments\n\nChange upload.\n\nTask: Retry uploads\n\n");
    EXPECT_EQ(commit({}), "Write the docs\n\nChange docs.\n\nTask: Retry uploads\n\n");
}

TEST_F(ProposedMessage, BeginsWithTheUsersTitle)
{
    outside("git config user.name T; git config user.email t@example.test");
    startBox();
    turn("make it go", "echo 1 > a; echo 2 > b");
    succeed({"rename", "box", "--title", "Speed up the import"});
    EXPECT_EQ(commit({"a"}), "Speed up the import\n\n- make it go\n\nChange a.\n\n");
}

} // namespace
} // namespace paddock::test
