#include "tests/ui/window/window_test.h"

#include "core/base/sys/files.h"

#include <QCheckBox>
#include <QPlainTextEdit>
#include <QTest>

namespace paddock::test {
namespace {

/// Its agent is a script that prints its arguments, reports as a hook would, and waits.
class AgentWindow : public WindowTest {
protected:
    AgentWindow()
    {
        const std::string program = m_daemon.project().write("agent", R"(#!/bin/sh
            echo "arguments: $*"
            echo '{"id": "first"}' | paddock-ask report working
            echo '{"tool": "Bash", "command": "echo <b>hi</b>"}' | paddock-ask report tool
            echo '{}' | paddock-ask report waiting
            exec sleep 600)",
                                                             0755);
        m_settings.write("settings.json", R"({"apiKey": "never-shown"})");
        must(sys::makeFolders(m_daemon.places().config + "/agents"));
        must(sys::replaceFile(
            m_daemon.places().config + "/agents/a.toml",
            "name = 'My agent'\ncommand = ['" + program +
                "']\n"
                "run = { resume = ['resume', '{conversation}'], task = ['task', '{task}'] }\n"
                "reports = { conversation = ['id'], tool = ['tool'], detail = ['command'] }\n"
                "settings = [{ path = '~/a.json', from = ['" +
                m_settings.path("settings.json") + "'] }]\n"));
    }

    TempFolder m_settings;
};

TEST_F(AgentWindow, ShowsWhatTheAgentReportsAndResumesItsConversation)
{
    openOn("box", {}, {{"agent", "a"}, {"command", QJsonArray{"--mine"}}});
    EXPECT_TRUE(windowSays("\ndone\n"));
    EXPECT_TRUE(windowSays("Not carried over: apiKey in"));
    openTab("Activity");
    click(window(), "Agent");
    EXPECT_TRUE(hasRow("Self-reported by the agent", "Bash \\| echo <b>hi</b>"));
    EXPECT_TRUE(hasRow("Self-reported by the agent", "Waiting for input"));
    EXPECT_TRUE(windowSays("self-reported"));
    screenshot(window(), "agent-activity");

    openTab("Terminal");
    click(window(), "Stop");
    click(window(), "Start again");
    EXPECT_TRUE(terminalShows("arguments: --mine resume first"));
    click(window(), "Stop");
    click(window(), "New conversation");
    EXPECT_TRUE(until([&] {
        const QString screen = textOf("Terminal screen");
        return screen.contains("arguments: --mine") && !screen.contains("resume");
    }));
}

TEST_F(AgentWindow, SaysWhatIsNotCarriedOverSharesTheHomeAndGivesATask)
{
    openWindow({.folder = projectPath()});
    ASSERT_TRUE(windowSays("This project has no sandboxes"));
    click(window(), "New sandbox");
    auto& form = dialog("New sandbox");
    fill(form, "Arguments for the agent", "--model='big one'");
    QTest::keyClicks(&named<QPlainTextEdit>(form, "Task"), "tidy up");
    named<QCheckBox>(form, "Unattended").click();
    screenshot(form, "agent-new");
    click(form, "What it gets");
    auto& details = dialog("What My agent gets");
    EXPECT_TRUE(says(details, "settings.json: it may hold a key"));
    EXPECT_TRUE(says(details, "logins"));
    EXPECT_FALSE(wordsIn(details).contains("never-shown"));
    screenshot(details, "agent-details");
    named<QCheckBox>(details, "Use the shared home").click();
    click(details, "Save");
    EXPECT_TRUE(until([&] {
        return m_daemon.call("project.home", {{"context", m_daemon.context()}})[u"shared"].toBool();
    }));
    click(form, "Start");
    EXPECT_TRUE(terminalShows("arguments: --model=big one task tidy up"));
}

} // namespace
} // namespace paddock::test
