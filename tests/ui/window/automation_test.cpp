#include "tests/ui/window/window_test.h"

#include "core/base/sys/files.h"
#include "ui/pages/run_chart.h"

#include <QJsonArray>
#include <QMenu>
#include <QPushButton>
#include <QTest>

namespace paddock::test {

class Automation : public WindowTest {
protected:
    void openPage()
    {
        openWindow({.folder = projectPath()});
        ASSERT_TRUE(windowSays("This project has no sandboxes"));
        click(window(), "Automation");
    }
    void chooseMore(int action)
    {
        named<QPushButton>(window(), "More").menu()->actions().at(action)->trigger();
    }
};

TEST_F(Automation, AScenarioIsPlottedAndAPointOpensItsRun)
{
    must(sys::makeFolders(m_daemon.places().config + "/agents"));
    for (const std::string agent : {"good", "bad"})
        must(sys::replaceFile(m_daemon.places().config + "/agents/" + agent + ".toml",
                              "name = \"" + agent +
                                  "\"\ncommand = [\"sh\"]\n[run]\ntask = [\"-c\", \"echo I am " + agent +
                                  " | tee answer\", \"{task}\"]\n"));
    m_daemon.project().write(
        "answer.toml",
        "task = \"go\"\nagents = [\"good\", \"bad\"]\nruns = 2\nscore = [\"grep good answer\"]\n");
    openPage();
    ASSERT_TRUE(windowSays("No results yet"));
    click(window(), "Run a scenario");
    fill(dialog("Run a scenario"), "Scenario file", "answer.toml");
    click(dialog("Run a scenario"), "Run");
    waitForDialogToClose();
    ASSERT_TRUE(windowSays("good passed 2 of its last 2"));
    ASSERT_TRUE(windowSays("bad passed 0 of its last 2"));
    EXPECT_TRUE(hasRow("Runs", "Failed . bad"));
    screenshot(window(), "scenarios");

    auto& chart = named<ui::RunChart>(window(), "Pass rate");
    QTest::mouseClick(&chart, Qt::LeftButton, {}, chart.placeOf(3));
    EXPECT_TRUE(terminalShows("I am bad"));
}

TEST_F(Automation, APoolIsMadeAndOneOfItsSandboxesTaken)
{
    openPage();
    openTab("Pools");
    click(window(), "New pool");
    fill(dialog("New pool"), "Name", "warm");
    click(dialog("New pool"), "Create");
    waitForDialogToClose();
    ASSERT_TRUE(hasRow("Pools", "warm . 2 of 2"));
    screenshot(window(), "pools");
    click(window(), "Take one");
    EXPECT_TRUE(windowSays("From the pool warm"));
}

TEST_F(Automation, SettingsAreShownBeforeTheyAreImported)
{
    m_daemon.project().write(".devcontainer.json", R"({"postCreateCommand": "make", "privileged": true})");
    openWindow({.folder = projectPath()});
    click(window(), "Import settings");
    ASSERT_TRUE(shows("Result", "Left out privileged"));
    screenshot(dialog("Import settings"), "import");
    EXPECT_FALSE(m_daemon.project().has("paddock.toml"));
    click(dialog("Import settings"), "Write");
    waitForDialogToClose();
    EXPECT_THAT(m_daemon.project().read("paddock.toml"), HasSubstr("setup = [\"make\"]"));
}

TEST_F(Automation, APolicyIsProposedFromTheProjectsFiles)
{
    m_daemon.project().write("package-lock.json", "{}");
    openWindow({.folder = projectPath()});
    ASSERT_TRUE(windowSays("This project has no sandboxes"));
    screenshot(window(), "project");
    click(window(), "Propose a policy");
    ASSERT_TRUE(shows("Result", "\"npm\""));
    screenshot(dialog("A policy for"), "proposal");
    click(dialog("A policy for"), "Write");
    waitForDialogToClose();
    EXPECT_THAT(m_daemon.project().read("paddock.toml"), HasSubstr("\"npm\""));
}

TEST_F(Automation, AFileGoesInAndOutAndARunIsRepeated)
{
    const TempFolder mine;
    const std::string content(700000, 'x');
    openOn("box", "echo once; sleep 600");
    chooseMore(1);
    fill(dialog("Copy a file in"), "Your file", QString::fromStdString(mine.write("in", content)));
    click(dialog("Copy a file in"), "Copy");
    waitForDialogToClose();
    chooseMore(2);
    fill(dialog("Copy a file out"), "Path in the sandbox", "in");
    fill(dialog("Copy a file out"), "Save as", QString::fromStdString(mine.path("out")));
    click(dialog("Copy a file out"), "Copy");
    waitForDialogToClose();
    EXPECT_TRUE(mine.read("out") == content);

    chooseMore(0);
    EXPECT_TRUE(until([&] { return m_daemon.call("sandbox.list").toArray().size() == 2; }));
}

} // namespace paddock::test
