#include "tests/support/ui/driving.h"
#include "ui/kit/wording.h"
#include "ui/viewers/diff_view.h"
#include "ui/viewers/line_glyphs.h"
#include "ui/viewers/syntax.h"

#include <QAccessible>
#include <QClipboard>
#include <QGuiApplication>
#include <QScrollBar>
#include <QTest>
#include <gtest/gtest.h>

namespace paddock::ui {
namespace {

api::Hunk hunkOf(int oldStart, int newStart, const QStringList& lines)
{
    const auto without = [&](QChar sign) {
        return static_cast<int>(
            std::ranges::count_if(lines, [sign](const QString& line) { return line[0] != sign; }));
    };
    api::Hunk hunk{.id = std::to_string(oldStart),
                   .oldStart = oldStart,
                   .oldLines = without('+'),
                   .newStart = newStart,
                   .newLines = without('-')};
    for (const auto& line : lines)
        hunk.lines.push_back(bytesOf(line));
    return hunk;
}

QStringList numberedLines(const QString& sign, int first, int last)
{
    QStringList lines;
    for (int number = first; number <= last; ++number)
        lines << QString("%1line %2\n").arg(sign).arg(number);
    return lines;
}

class DiffViewTest : public testing::Test {
protected:
    DiffViewTest()
    {
        view.resize(700, 300);
        test::present(view);
    }

    void show(const std::vector<api::Hunk>& hunks, const std::optional<QString>& content = {},
              bool sameFile = false)
    {
        view.setDocument(std::make_shared<DiffDocument>(DiffDocument::make("a.txt", hunks, content)),
                         sameFile);
    }

    QString read() { return QAccessible::queryAccessibleInterface(&view)->textInterface()->text(0, -1); }
    QString atCursor() const { return view.document().lines.at(view.selectedLines().at(0)).text; }

    DiffView view;
};

TEST_F(DiffViewTest, SpellsOutWhatWouldBeInvisible)
{
    show({hunkOf(1, 1, {"-same text\n", "+same text\r\n", "+a\u202eb\x1b\uefff<b>\n", "+last"})});
    EXPECT_EQ(
        read(),
        "lines 1–3\n-same text LF\n+same text CRLF\n+a\\u202eb\\x1b\\xff<b>\n+last no newline at the end\n");
}

TEST_F(DiffViewTest, PutsRelatedLinesSideBySide)
{
    show({hunkOf(1, 1,
                 {" top\n", "-return compute(a);\n", "+// Something new.\n", "+return compute(a, b);\n"})});
    view.setSideBySide(true);
    EXPECT_EQ(read(), "lines 1–3\n top\n+// Something new.\n-return compute(a); | +return compute(a, b);\n");
}

TEST_F(DiffViewTest, WrapsALongLine)
{
    show({hunkOf(0, 1, {"+short\n", "+ok" + QString(500, ' ') + "hidden\n"})});
    EXPECT_GE(view.lineRect(1).height(), 6 * view.lineRect(0).height());
}

TEST_F(DiffViewTest, UnfoldsContextByKeyboardAndBySearch)
{
    show({hunkOf(3, 3, {"-old\n", "+line 3\n"})}, numberedLines("", 1, 60).join(""));
    EXPECT_EQ(read(), "2 unchanged lines\nline 3\n-old\n+line 3\n57 unchanged lines\n");
    QTest::keyClick(&view, Qt::Key_Return);
    EXPECT_TRUE(read().startsWith(" line 1\n line 2\nline 3\n"));

    EXPECT_TRUE(view.find("LINE 40", 1, false));
    EXPECT_EQ(atCursor(), "line 40");
    EXPECT_TRUE(read().endsWith(" line 43\n17 unchanged lines\n"));
    EXPECT_FALSE(view.find("line 40", 1, false));
}

TEST_F(DiffViewTest, KeepsTheLineBeingReadInPlace)
{
    const QStringList added = numberedLines("+", 1, 200);
    show({hunkOf(50, 51, added)});
    ASSERT_TRUE(view.find("line 120", 1, false));
    const int top = view.lineRect(view.selectedLines().at(0)).top();

    show({hunkOf(2, 3, numberedLines("+new ", 1, 30)), hunkOf(50, 81, numberedLines("+more ", 1, 7) + added)},
         {}, true);
    EXPECT_EQ(atCursor(), "line 120");
    EXPECT_EQ(view.lineRect(view.selectedLines().at(0)).top(), top);
}

TEST_F(DiffViewTest, MovesThroughAHugeDiffAndCopies)
{
    show({hunkOf(0, 1, numberedLines("+", 1, 100000))});
    QTest::keyClick(&view, Qt::Key_End);
    QTest::keyClick(&view, Qt::Key_Up, Qt::ShiftModifier);
    QTest::keyClick(&view, Qt::Key_C, Qt::ControlModifier);
    EXPECT_EQ(QGuiApplication::clipboard()->text(), "line 99999\nline 100000\n");
    EXPECT_TRUE(view.viewport()->rect().contains(view.lineRect(99999)));
}

TEST(DiffWords, MarksOnlyWhatChanged)
{
    const QString line = "if (!ok) throw new Error(code);";
    const auto changed = changedWords(line, u"if (!ok) return null;");
    QString marked;
    for (qsizetype at = 0; at < line.size(); ++at)
        marked += changed[at] ? line[at] : u'.';
    EXPECT_EQ(marked, ".........throw new Error(code).");
}

TEST(DiffSyntax, ColoursAcrossLines)
{
    const auto colours = [](const QString& path, const QStringList& lines) {
        QString letters;
        int state = 0;
        for (const auto& line : lines) {
            std::vector<Token> tokens;
            state = Syntax::forPath(path)->scan(line, state, &tokens);
            for (const Token token : tokens)
                letters += QLatin1Char(".kscnf"[static_cast<int>(token)]);
            letters += '|';
        }
        return letters;
    };
    EXPECT_EQ(colours("src/a.ts", {R"(if f("\"//", 12) /* a)", "b */ x"}), "kk.f.ssssss..nn..cccc|cccc..|");
    EXPECT_EQ(colours("run.sh", {"echo $# it's # c"}), ".............ccc|");
    EXPECT_EQ(Syntax::forPath("notes"), nullptr);
}

} // namespace
} // namespace paddock::ui
