#include "tests/ui/window/window_test.h"

#include <QJsonArray>
#include <QMenu>
#include <QPlainTextEdit>
#include <QPushButton>

namespace paddock::test {
namespace {

class HomeFiles : public WindowTest {
protected:
    QString outputIn(const QString& name, const QString& script)
    {
        const auto outcome = m_daemon.call("sandbox.exec", {{"sandbox", name},
                                                            {"context", m_daemon.context()},
                                                            {"command", QJsonArray{"sh", "-c", script}},
                                                            {"capture", true}});
        return outcome["stdout"].toString();
    }

    bool reads(const QString& path, const QString& content)
    {
        auto& table = named<QAbstractItemView>(window(), "Files in the home");
        clickRow(table, row(table, path));
        return until(
            [&] { return named<QPlainTextEdit>(window(), "Content").toPlainText().contains(content); });
    }
};

TEST_F(HomeFiles, KeepsOnlyTheChosenFileAsItWasRead)
{
    openOn("box",
           "cd; mkdir -p .claude .local/share/tool/lib; echo 'Run <b>tests</b> first.' > .claude/CLAUDE.md;"
           "echo 'alias x=y' > .bashrc; echo token > .claude/.credentials.json;"
           "cd .local/share/tool; touch a $(seq -f lib/%g.js 30); echo ready; sleep 1000");
    ASSERT_TRUE(terminalShows("ready"));
    openTab("Changes");
    for (auto* action : named<QPushButton>(window(), "Sandbox").menu()->actions())
        if (action->text().startsWith("Files in its home"))
            action->trigger();
    ASSERT_TRUE(hasRow("Files in the home", "~/.local/share/tool/ .* 31 files"));
    EXPECT_THAT(rowsOf(*named<QAbstractItemView>(window(), "Files in the home").model()).toStdString(),
                Not(HasSubstr("credentials")));
    EXPECT_TRUE(reads("~/.local/share/tool", "tool/lib/30.js"));
    EXPECT_TRUE(reads("CLAUDE.md", "Run <b>tests</b> first."));
    screenshot(dialog("The home of box"), "home");

    outputIn("box", "echo 'Then push.' >> ~/.claude/CLAUDE.md");
    click(window(), "Keep for the project");
    EXPECT_TRUE(windowSays("has changed since you looked at it"));
    EXPECT_TRUE(reads("CLAUDE.md", "Then push."));
    click(window(), "Keep for the project");
    ASSERT_TRUE(windowSays("Kept."));

    m_daemon.run("next", "sleep 1000");
    EXPECT_EQ(outputIn("next", "cat ~/.claude/CLAUDE.md ~/.bashrc"), "Run <b>tests</b> first.\nThen push.\n");
}

} // namespace
} // namespace paddock::test
