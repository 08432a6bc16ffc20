#include "tests/ui/review/changes_test.h"
#include "ui/kit/splitters.h"
#include "ui/review/file_pane.h"

#include <QLineEdit>
#include <QScrollBar>
#include <QTest>
#include <algorithm>

namespace paddock::ui {
namespace {

class Viewing : public ChangesTest {
protected:
    ~Viewing() override { prefersOnePage() = false; }

    static QString turn(const QString& script, const QString& reply)
    {
        return R"(echo '{"prompt": "Go"}' | paddock-ask report working; )" + script +
               R"(; echo '{"reply": ")" + reply + R"("}' | paddock-ask report waiting; )";
    }
    testing::AssertionResult lists(const QString& rows) const
    {
        if (test::until([&] { return test::rowsOf(*list().model()) == rows; }))
            return testing::AssertionSuccess();
        return testing::AssertionFailure() << test::rowsOf(*list().model()).toStdString();
    }
    bool holds(const QString& line) const
    {
        return std::ranges::count(diff().document().lines, line, &DiffLine::text) > 0;
    }
};

TEST_F(Viewing, ExportedFilesStayUnderEverythingAndTheLastTurnStandsAlone)
{
    start(turn("echo one > a.txt; echo b > b.txt", "First"));
    open("a.txt");
    test::click(view, "Export 2 files");
    ASSERT_TRUE(says("What you have exported is under Everything"));
    agent(turn("echo two >> a.txt", "Second") + turn("echo c > c.txt", "I added <b>c</b>."));
    ASSERT_TRUE(lists("Changes · 0 of 2 viewed\na.txt\nc.txt\n"));

    test::click(view, "Everything");
    ASSERT_TRUE(lists("3 files\na.txt\nb.txt\nc.txt\n"));
    open("a.txt");
    EXPECT_TRUE(diffShows("+one\n+two\n"));
    EXPECT_FALSE(row("b.txt, added, exported").data(Qt::CheckStateRole).isValid());
    screenshot("changes-everything");
    press(Qt::Key_Delete, Qt::ShiftModifier);
    EXPECT_TRUE(says("choose Unexported first"));
    clickBox("a.txt");

    test::click(view, "Last turn");
    ASSERT_TRUE(lists("1 file\nc.txt\n"));
    EXPECT_TRUE(says("I added <b>c</b>."));
    test::click(view, "Export 1 file");
    ASSERT_TRUE(says("Exported 1 file"));
    EXPECT_EQ(project.read("a.txt") + project.read("c.txt"), "one\nc\n");
}

TEST_F(Viewing, SinceILastLookedHasOnlyTheAnswerAndCountsAsSeen)
{
    start(turn("seq 100 > a.txt; echo b > b.txt", "First"));
    open("a.txt");
    press(Qt::Key_C);
    type("Stop at 99");
    press(Qt::Key_Return, Qt::ControlModifier);
    test::click(view, "Send 1 comment");
    test::click(view, "Show the answer");
    ASSERT_TRUE(says("No file has changed since"));

    agent(turn("sed -i '$d' a.txt", "It stops at 99 now."));
    ASSERT_TRUE(lists("1 file\na.txt\n"));
    EXPECT_TRUE(says("Since you sent your comments · the agent says"));
    EXPECT_TRUE(says("It stops at 99 now."));
    ASSERT_TRUE(diffShows(" 99\n-100\nComment: Stop at 99 (sent, its line is gone)\n"));
    screenshot("changes-answer");
    ASSERT_TRUE(test::until(
        [&] { return !row("a.txt").data(Qt::AccessibleTextRole).toString().contains("Changed"); }));
    test::click(view, "Export 2 files");
    EXPECT_TRUE(says("Exported 2 files"));
}

TEST_F(Viewing, OnePageTakesTicksAndComments)
{
    project.write("a.txt", lines(40));
    start("sed -i 's/line 5$/five/; s/line 30$/thirty/' a.txt; echo bee > b.txt; echo sea > c.txt;"
          "echo 'export A=1' > .envrc");
    open("a.txt");
    test::click(view, "One page");
    ASSERT_TRUE(diffShows("+sea"));
    EXPECT_TRUE(diffShows("left out\nline 1, left out\n+export A=1\nFile a.txt\n"));
    press(Qt::Key_N);
    press(Qt::Key_Space);
    ASSERT_TRUE(diffShows("lines 2–8 · line 1, left out"));
    press(Qt::Key_J);
    ASSERT_TRUE(test::until([&] { return diff().pathAtCursor() == "b.txt"; }));
    press(Qt::Key_Space);
    press(Qt::Key_C);
    type("Why?");
    press(Qt::Key_Return, Qt::ControlModifier);
    ASSERT_TRUE(diffShows("+bee\nComment: Why? (not sent)\nFile c.txt"));
    screenshot("changes-page");

    press(Qt::Key_End);
    EXPECT_TRUE(test::until([&] { return list().currentIndex() == row("c.txt"); }));
    press(Qt::Key_V);
    EXPECT_TRUE(test::until([&] { return !holds("sea"); }));
    test::click(view, "Export 2 files");
    ASSERT_TRUE(says("Exported 2 files"));
    EXPECT_TRUE(project.read("a.txt").contains("thirty") && project.has("c.txt"));
    EXPECT_FALSE(project.read("a.txt").contains("five") || project.has("b.txt") || project.has(".envrc"));
}

TEST_F(Viewing, OnePageStopsAnExportOfWhatChangedOutOfView)
{
    start("seq 100 > a.txt; seq -f b%g 100 > b.txt");
    open("a.txt");
    press(Qt::Key_A);
    ASSERT_TRUE(test::until([&] { return holds("b1"); }));
    open("b.txt");
    agent("echo slipped in >> a.txt");
    row("a.txt, added, Changed since you looked");
    test::click(view, "Export 2 files");
    ASSERT_TRUE(says("a.txt has changed since you looked"));
    test::click(view, "Look again");
    ASSERT_TRUE(test::until(
        [&] { return !row("a.txt").data(Qt::AccessibleTextRole).toString().contains("Changed"); }));
    test::click(view, "Export 2 files");
    EXPECT_TRUE(says("Exported 2 files"));
}

TEST_F(Viewing, OnePageIsSearchedThroughFilesThatAreNotReadYet)
{
    start("for n in $(seq 10 19); do seq -f $n-%g 60 > f$n; done; seq 1500 > long; echo needle | tee -a f17 "
          ">> long");
    open("f10");
    press(Qt::Key_A);
    ASSERT_TRUE(diffShows("+10-1\n"));
    EXPECT_FALSE(holds("needle"));
    press(Qt::Key_Slash);
    type("needle");
    for (const QString file : {"f17", "long"}) {
        press(Qt::Key_Return);
        ASSERT_TRUE(test::until([&] {
            return diff().pathAtCursor() == file && !diff().selectedLines().empty() &&
                   diff().document().lines[diff().selectedLines().front()].text == "needle";
        }));
    }
}

TEST_F(Viewing, ALongListIsFilteredAndFoldedLikeAShortOne)
{
    start("mkdir d; cd d; for n in $(seq 1000 2099); do echo $n > f$n; done; echo top > ../top");
    row("Changes · 0 of 1,101 viewed");
    auto& filter = test::named<QLineEdit>(view, "Filter files");
    for (const QString text : {"f", "f2", "f2099"})
        filter.setText(text);
    ASSERT_TRUE(lists("Changes · 0 of 1,101 viewed\nd/f2099\n"));
    ASSERT_TRUE(diffShows("+2099"));
    filter.clear();
    row("top");
    list().scrollToTop();
    test::clickRow(list(), row("d/"));
    EXPECT_TRUE(test::until([&] { return list().model()->rowCount() == 3; }));
}

} // namespace
} // namespace paddock::ui
