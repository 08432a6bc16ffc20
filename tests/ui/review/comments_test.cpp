#include "tests/ui/review/changes_test.h"
#include "ui/review/comment_card.h"
#include "ui/review/comment_editor.h"
#include "ui/review/progress_file.h"

#include <QPlainTextEdit>
#include <QTest>

namespace paddock::ui {
namespace {

class Commenting : public ChangesTest {
protected:
    void comment(const QString& line, const QString& text)
    {
        diff().setFocus();
        ASSERT_TRUE(diff().findFromEdge(line, 1));
        diff().highlight({});
        press(Qt::Key_C);
        type(text);
        press(Qt::Key_Return, Qt::ControlModifier);
        ASSERT_TRUE(diffShows(line + "\nComment: " + text));
    }
};

TEST_F(Commenting, IsDoneBetweenTheLinesAndOutlivesTheWindow)
{
    start("printf 'one\\ntwo\\nthree\\n' > a.txt");
    open("a.txt");
    press(Qt::Key_Return);
    press(Qt::Key_Down);
    press(Qt::Key_Down, Qt::ShiftModifier);
    press(Qt::Key_C);
    auto& editor = test::named<CommentEditor>(view);
    EXPECT_GT(editor.y(), diff().lineRect(1).bottom());
    EXPECT_LT(editor.geometry().bottom(), diff().lineRect(2).top());
    // Outside the editor, these keys move, discard and export.
    type("Use <digits>.x");
    press(Qt::Key_Left);
    press(Qt::Key_Delete);
    screenshot("changes-comment-editor");
    // It is about the lines that the user saw, wherever they are by the time it is saved.
    agent("sed -i '1i zero' a.txt");
    ASSERT_TRUE(diffShows("+zero\n+one\n+two\nA comment is being written\n"));
    press(Qt::Key_Return, Qt::ControlModifier);
    ASSERT_TRUE(diffShows("+zero\n+one\n+two\nComment: Use <digits>. (not sent)\n"));
    EXPECT_FALSE(project.has("a.txt"));
    const QJsonValue stored = daemon.call("comment.list", {{"sandbox", "box"}})[0];
    EXPECT_EQ(stored["first_line"], 2);
    EXPECT_EQ(stored["quote"].toArray(), QJsonArray({"one", "two"}));

    ChangesView later(daemon.api());
    later.setSandbox(test::typed<api::Sandbox>(daemon.sandbox("box")));
    later.show();
    test::named<QAbstractButton>(later, "Send 1 comment");
}

TEST_F(Commenting, KeepsAHalfWrittenOneWhenAnotherFileOpensButNotOnEscape)
{
    start("echo one > a.txt; echo two > b.txt");
    for (const QString file : {"b.txt", "a.txt"}) {
        open(file);
        press(Qt::Key_C);
        type("About " + file);
    }
    press(Qt::Key_Escape);
    EXPECT_FALSE(test::find<CommentEditor>(view));
    test::named<QAbstractButton>(view, "Send 1 comment");
    open("b.txt");
    EXPECT_TRUE(diffShows("+two\nComment: About b.txt"));
}

TEST_F(Commenting, KeepsTheWordsThatCannotBeStored)
{
    start("echo one > a.txt");
    open("a.txt");
    press(Qt::Key_C);
    auto& words = test::named<QPlainTextEdit>(view, "Comment for the agent");
    words.setPlainText(QString(10'001, 'x'));
    test::click(view, "Save");
    ASSERT_TRUE(says("at most 10,000 bytes"));
    EXPECT_EQ(words.toPlainText().size(), 10'001);
    words.setPlainText("Short");
    test::click(view, "Save");
    EXPECT_TRUE(diffShows("Comment: Short"));
}

TEST_F(Commenting, SaysWhatBecameOfTheLinesAndCanBeResolved)
{
    project.write("a.txt", lines(40));
    start(
        "sed -i '/line 5$/d; s/line 20$/tries = 9/; s/line 30$/print(debug)/; /line 31$/a sleep(100)' a.txt");
    open("a.txt");
    comment("line 5", "Keep this");
    comment("tries = 9", "Too many");
    comment("sleep(100)", "Drop it");
    test::click(view, "Send 3 comments");
    ASSERT_TRUE(says("Your comments were sent"));

    agent("sed -i '1i top' a.txt; sed -i 's/tries = 9/tries = 3/; /sleep/d' a.txt");
    ASSERT_TRUE(diffShows("+tries = 3\nComment: Too many (sent, its line has changed)\n"));
    EXPECT_TRUE(diffShows("-line 5\nComment: Keep this (sent)\n"));
    EXPECT_TRUE(diffShows(" line 31\nComment: Drop it (sent, its line is gone)\n"));
    auto& card = test::named<CommentCard>(view, "Comment: Too many");
    diff().showInset(card);
    screenshot("changes-comment");
    test::click(card, "Resolve");
    ASSERT_TRUE(diffShows("Too many (✓ Resolved"));
    test::click(card, "Reopen");
    ASSERT_TRUE(diffShows("Too many (sent"));
    test::click(card, "Edit");
    type(" still");
    test::click(card, "Save");
    test::named<QAbstractButton>(view, "Send 1 comment");

    // With their file exported, they are still at hand.
    daemon.call("review.export", {{"sandbox", "box"}});
    ASSERT_TRUE(says("Nothing to review"));
    test::click(view, "Comments · 3 open");
    auto& listed = test::named<CommentCard>(view, "Comment: Keep this");
    screenshot("changes-comments");
    test::click(listed, "Edit");
    test::click(listed, "Delete");
    test::named<QAbstractButton>(view, "Comments · 2 open");
    test::click(test::named<CommentCard>(view, "Comment: Drop it"), "a.txt:");
    EXPECT_TRUE(diffShows("+tries = 3\nComment: Too many still (not sent"));
}

TEST_F(Commenting, TakesOverThoseThatAnEarlierWindowKept)
{
    daemon.run("box", "printf 'zero\\none\\ntwo\\nthree\\n' > a.txt");
    daemon.finished("box");
    const auto sandbox = test::typed<api::Sandbox>(daemon.sandbox("box"));
    const Progress earlier{
        .comments = {
            {"a.txt", {.text = "two", .kind = DiffLine::Added, .newNumber = 2}, 1, "> one\n> two\n", "Old"}}};
    const QString identity = daemon.sandbox("box")["created"].toString();
    const QString file = ProgressFile(daemon.api().places().state, sandbox, {}).path();
    ASSERT_TRUE(earlier.save(file, identity));

    view.setSandbox(sandbox);
    test::named<CommentCard>(view, "Comment: Old (not sent)");
    EXPECT_EQ(daemon.call("comment.list", {{"sandbox", "box"}})[0]["line"], 3);
    EXPECT_TRUE(test::until([&] { return Progress::load(file, identity).comments.isEmpty(); }));
}

} // namespace
} // namespace paddock::ui
