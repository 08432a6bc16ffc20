#include "tests/ui/review/changes_test.h"

#include <QLineEdit>
#include <QScrollBar>

namespace paddock::ui {
namespace {

using Reading = ChangesTest;

TEST_F(Reading, ListsFlaggedFilesThenATreeThenIgnoredOnes)
{
    project.write(".gitignore", "node_modules/\n");
    project.write("src/app/old.ts", "gone\n");
    project.write("src/app/main.ts", "export function main() {\n  return 1;\n}\n");
    commitProject();
    start(
        "echo 'export A=1' > .envrc; rm src/app/old.ts; sed -i 's/1;/retry(\"twice\", 2);/' src/app/main.ts;"
        "mkdir -p docs node_modules/x; echo a > 'docs/<b>a.md'; touch node_modules/x/1 "
        "node_modules/x/2");
    open("src/app/main.ts");
    EXPECT_EQ(test::rowsOf(*list().model()),
              "Look first\n.envrc\nChanges · 0 of 4 viewed\nsrc/app\nmain.ts\nold.ts\n"
              "docs/<b>a.md\nIgnored\nnode_modules\n");
    EXPECT_EQ(row(".envrc").data(Qt::CheckStateRole), Qt::Unchecked);
    EXPECT_TRUE(diffShows("-  return 1;\n+  return retry(\"twice\", 2);\n"));
    screenshot("changes");

    test::clickRow(list(), row("src/app/"));
    EXPECT_FALSE(test::rowsOf(*list().model()).contains("old.ts"));
    press(Qt::Key_T);
    type("ENV");
    EXPECT_EQ(test::rowsOf(*list().model()), "Look first\n.envrc\n");
    EXPECT_TRUE(diffShows("+export A=1"));
}

TEST_F(Reading, TheOpenFileStaysInViewWhenTheFilterIsCleared)
{
    start("for n in $(seq 100 199); do echo $n > file$n; done");
    open("file100");
    press(Qt::Key_T);
    type("190");
    ASSERT_TRUE(diffShows("+190"));
    test::named<QLineEdit>(view, "Filter files").clear();
    EXPECT_EQ(list().currentIndex(), row("file190"));
    EXPECT_TRUE(list().viewport()->rect().contains(list().visualRect(list().currentIndex()).center()));
}

TEST_F(Reading, SaysWhenThereIsNothingAndFollowsTheAgent)
{
    start("true");
    EXPECT_TRUE(says("Nothing to review"));
    agent("echo first > a.txt");
    EXPECT_TRUE(diffShows("+first"));
    agent("rm a.txt");
    EXPECT_TRUE(says("Nothing to review"));
}

TEST_F(Reading, AViewedMarkHoldsForOneVersion)
{
    start("echo 1 > a.txt; echo 1 > b.txt");
    open("a.txt");
    press(Qt::Key_V);
    EXPECT_TRUE(row("Changes · 1 of 2 viewed").isValid());
    EXPECT_EQ(list().currentIndex(), row("b.txt"));
    agent("echo 2 >> a.txt");
    EXPECT_TRUE(row("a.txt, added, Changed since you looked").isValid());
    EXPECT_TRUE(row("Changes · 0 of 2 viewed").isValid());
}

TEST_F(Reading, NothingMovesWhileTheAgentWorks)
{
    start("for n in $(seq 100 199); do echo $n > file$n; done; seq 300 > file150");
    open("file150");
    press(Qt::Key_Return);
    press(Qt::Key_PageDown);
    press(Qt::Key_PageDown);
    const auto place = [&] {
        const int line = diff().selectedLines().at(0);
        return std::tuple(diff().document().lines[line].text, diff().lineRect(line).top(),
                          list().visualRect(row("file150")).top(), list().currentIndex().data().toString());
    };
    const auto before = place();

    agent("touch a1 a2 a3; sed -i '1i new\\nnewer' file150");
    row("a3");
    ASSERT_TRUE(diffShows("+newer"));
    EXPECT_EQ(place(), before);
}

TEST_F(Reading, StepsOverHunksAndSearchesAcrossFiles)
{
    project.write("a.txt", lines(60));
    start("sed -i 's/line 5$/five/; s/line 50$/fifty/' a.txt; echo other > b.txt; echo a Needle > c.txt");
    open("a.txt");
    press(Qt::Key_N);
    press(Qt::Key_N);
    EXPECT_EQ(diff().currentHunk(), diff().document().hunks.at(1).id);
    press(Qt::Key_N);
    EXPECT_TRUE(diffShows("+other"));

    press(Qt::Key_Slash);
    type("needle");
    EXPECT_TRUE(says("Not in this file"));
    press(Qt::Key_Return);
    EXPECT_TRUE(diffShows("+a Needle"));
    screenshot("changes-search");
    type("s");
    press(Qt::Key_Return);
    EXPECT_TRUE(says("No match"));
}

TEST_F(Reading, ShowsTheLinesBetweenHunksOnDemand)
{
    project.write("a.txt", lines(60));
    start("sed -i 's/line 30$/thirty/' a.txt");
    open("a.txt");
    ASSERT_TRUE(diffShows("26 unchanged lines\n"));
    EXPECT_FALSE(diff().spoken().first.contains("line 60"));
    press(Qt::Key_W);
    EXPECT_TRUE(diffShows(" line 59\n line 60\n"));
    press(Qt::Key_S);
    EXPECT_TRUE(diffShows("-line 30 | +thirty\n"));
}

TEST_F(Reading, ShowsImagesAndSummarisesOtherBinaries)
{
    const auto draw = [&](const char* name, QSize size, const QColor& colour) {
        QImage image(size, QImage::Format_ARGB32);
        image.fill(colour);
        ASSERT_TRUE(image.save(QString::fromStdString(project.path(name))));
    };
    draw("logo.png", {120, 80}, QColor(200, 40, 40));
    draw("next.png", {900, 300}, QColor(40, 40, 200, 128));
    start("cp next.png logo.png; head -c 100 /dev/zero > broken.png");
    open("logo.png");
    auto& images = test::named<QWidget>(view, "Before: 120 × 80");
    EXPECT_TRUE(images.accessibleName().contains("After: 900 × 300"));
    EXPECT_EQ(images.grab().toImage().pixelColor(60, 80), QColor(200, 40, 40));
    screenshot("changes-images");

    open("broken.png");
    EXPECT_TRUE(says("It can be exported all the same"));
    test::click(view, "Export 2 files");
    ASSERT_TRUE(says("Exported 2 files"));
    EXPECT_EQ(project.read("broken.png"), std::string(100, '\0'));
}

TEST_F(Reading, SaysWhichCommandWroteAFile)
{
    qint64 seq = 0;
    QObject::connect(&view, &ChangesView::activityRequested, [&](qint64 wanted) { seq = wanted; });
    project.write("a.txt", "b\na\n");
    start("sleep 0.1; sort -o a.txt a.txt; sleep 0.1");
    open("a.txt");
    ASSERT_TRUE(says("sort -o a.txt"));
    screenshot("changes-origin");
    test::click(view, "Show in Activity");
    const QJsonValue events =
        daemon.call("events.list", {{"sandbox", "box"}, {"after", seq - 1}, {"limit", 1}});
    EXPECT_EQ(events["events"][0]["argv"][0], "sort");
}

} // namespace
} // namespace paddock::ui
