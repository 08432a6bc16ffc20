#include "tests/ui/window/window_test.h"
#include "ui/window/reach.h"

#include <QCheckBox>
#include <QLineEdit>
#include <QTest>

namespace paddock::test {
namespace {

class Protection : public WindowTest {
protected:
    QDialog& trustDialog() { return dialog("Trust this project's policy?"); }
    bool isTrusted()
    {
        return m_daemon.call("policy.inspect", {{"context", m_daemon.context()}})["trusted"].toBool();
    }
    QString tile(const QString& title)
    {
        return named<QAbstractButton>(window(), title + ':').accessibleName();
    }
    bool tileSays(const QString& title, const QString& words)
    {
        return until([&] { return tile(title).contains(words); });
    }
};

TEST_F(Protection, ThePageRunsTheChecks)
{
    openWindow();
    const auto summary = m_daemon.call("host.status")["summary"].toString();
    click(window(), "Status: " + summary.left(20));
    ASSERT_TRUE(until([&] { return wordsIn(window()).contains(" checks "); }, 120000));
    EXPECT_TRUE(windowSays("checks pass"));
    EXPECT_TRUE(until([&] { return wordsIn(window()).count("Passed: ") >= 25; }));
    named<QAbstractButton>(window(), "Check again");
    screenshot(window(), "protection");

    m_daemon.run("other", "cat");
    auto& sidebar = named<QAbstractItemView>(window(), "Projects and sandboxes");
    clickRow(sidebar, row(sidebar, "other"));
    EXPECT_FALSE(wordsIn(window()).contains("Passed: "));
    click(window(), "Protection");
    EXPECT_GE(wordsIn(window()).count("Passed: "), 25);
}

TEST_F(Protection, AnUntrustedPolicyIsShownBeforeAnythingStarts)
{
    const auto& project = m_daemon.project();
    project.write("paddock.toml",
                  "[network]\nallow = ['docs.example.test']\ndeny = ['other.example.test']\n");
    openWindow({.folder = projectPath()});
    ASSERT_TRUE(windowSays("This project has no sandboxes."));
    click(window(), "New sandbox");
    auto& form = dialog("New sandbox");
    fill(form, "Command", "curl -s docs.example.test");
    fill(form, "Name", "trusting");
    click(form, "Start");
    ASSERT_TRUE(says(trustDialog(), "Gives more access"));
    EXPECT_TRUE(wordsIn(trustDialog()).section("Gives no more access", 0, 0).contains("docs.example.test"));
    screenshot(trustDialog(), "trust");

    QTest::keyClick(&trustDialog(), Qt::Key_Return);
    EXPECT_EQ(named<QLineEdit>(form, "Name").text(), "trusting");
    EXPECT_FALSE(isTrusted()) << "Enter cancels";

    // What is trusted is what was read, not what the file has become.
    click(form, "Start");
    named<QAbstractButton>(trustDialog(), "Trust");
    project.write(
        "paddock.toml",
        "[network]\nallow = ['docs.example.test', 'api.example.test']\ndeny = ['other.example.test']\n");
    click(trustDialog(), "Trust");
    ASSERT_TRUE(says(trustDialog(), "changed while you were reading"));
    ASSERT_TRUE(says(trustDialog(), "api.example.test"));
    EXPECT_FALSE(isTrusted());
    click(trustDialog(), "Trust");
    waitForDialogToClose();
    EXPECT_TRUE(terminalShows(MockSite::page));
    EXPECT_TRUE(windowSays("and 2 hosts"));

    project.write("paddock.toml",
                  "[network]\nallow = ['docs.example.test', 'api.example.test']\n[limits]\nmemory = '1G'\n");
    click(window(), "Start again");
    ASSERT_TRUE(says(trustDialog(), "All that it now says"));
    const auto removed = wordsIn(trustDialog()).section("Removed\n", 1).section("All that it now says", 0, 0);
    EXPECT_TRUE(removed.startsWith("Gives more access") && removed.contains("other.example.test"))
        << removed.toStdString();
    EXPECT_FALSE(wordsIn(trustDialog()).contains("the same as before"));
    screenshot(trustDialog(), "trust-changed");
    click(trustDialog(), "Trust");
    waitForDialogToClose();
    named<QAbstractButton>(window(), "Start again");

    openTab("Policy");
    EXPECT_TRUE(hasRow("Rules", R"(^Allowed hosts \| "?api.example.test"? \| .*paddock.toml:2$)"));
    EXPECT_TRUE(hasRow("Rules", R"(^Memory \| .* \| .*paddock.toml:4$)"));
    EXPECT_TRUE(hasRow("Rules", R"(^A host that no rule names \| Ask me \| default$)"));
    screenshot(window(), "policy");
    project.write("paddock.toml", "[network]\nalow = []\n");
    openTab("Terminal");
    openTab("Policy");
    EXPECT_TRUE(windowSays("network.alow"));
}

TEST_F(Protection, ChosenVariablesOfAHiddenEnvFileCanBePassed)
{
    m_daemon.project().write(".env", "DATABASE_URL=postgres://local\nAPI_KEY=very-secret\n");
    openOn("env", "ls .env; echo url=[$DATABASE_URL] key=[$API_KEY]");
    ASSERT_TRUE(terminalShows("url=[] key=[]"));
    ASSERT_TRUE(windowSays(".env"));
    screenshot(window(), "hidden-env");

    click(window(), "Pass variables…");
    auto& form = dialog("Pass variables");
    click(form, "DATABASE_URL");
    EXPECT_FALSE(named<QCheckBox>(form, "API_KEY").isChecked());
    screenshot(form, "pass-variables");
    click(form, "Save");
    waitForDialogToClose();
    click(window(), "Start again");
    EXPECT_TRUE(terminalShows("url=[postgres://local] key=[]"));
    EXPECT_TRUE(terminalShows("No such file"));

    click(window(), "Dismiss");
    EXPECT_FALSE(find<QAbstractButton>(window(), "Pass variables…"));
    openTab("Policy");
    click(window(), "Pass variables…");
    EXPECT_TRUE(named<QCheckBox>(dialog("Pass variables"), "DATABASE_URL").isChecked());
}

TEST_F(Protection, OneClickRevealsAHiddenFile)
{
    for (const char* name :
         {"a.tfvars", "b.ini", "config/deploy/production/credentials.yml", "d.conf", "e.conf"})
        m_daemon.project().write(name, "password = hunter22\n");
    m_daemon.project().write(".npmrc", "_authToken=hunter22\n");
    openOn("box", "until cat a.tfvars 2>/dev/null; do sleep 0.1; done; ls b.ini; cat");
    ASSERT_TRUE(windowSays("without their secrets: .npmrc"));
    screenshot(window(), "hidden-files");

    click(window(), "Reveal a.tfvars");
    EXPECT_TRUE(terminalShows("password = hunter22"));
    EXPECT_TRUE(terminalShows("No such file"));
    EXPECT_TRUE(windowSays("Hidden from the sandbox: b.ini"));
    EXPECT_FALSE(find<QAbstractButton>(window(), "Reveal a.tfvars"));
}

TEST_F(Protection, UsageIsShownAgainstLimitsThatCanBeChanged)
{
    openOn("limited", "cat", {{"limits", QJsonObject{{"memory", "256M"}, {"cpus", "0.5"}}}});
    openTab("Activity");
    ASSERT_TRUE(tileSays("Memory", "B of 256 MB"));
    EXPECT_TRUE(tileSays("CPU", " of 0.5"));
    const auto approximate = m_daemon.sandbox("limited")["limits"].toObject()["approximate"].toArray();
    EXPECT_EQ(tile("Memory").contains("approximate"), approximate.contains("memory"));
    EXPECT_EQ(tile("Disk").contains("approximate"), approximate.contains("disk"));

    click(window(), "Memory:");
    auto& form = dialog("Limits of limited");
    EXPECT_EQ(named<QLineEdit>(form, "Memory").text(), "256M");
    fill(form, "Memory", "plenty");
    click(form, "Apply");
    ASSERT_TRUE(says(form, "plenty"));
    screenshot(form, "limits");
    fill(form, "Memory", "512M");
    click(form, "Apply");
    waitForDialogToClose();
    EXPECT_TRUE(tileSays("Memory", "of 512 MB"));
    EXPECT_TRUE(tileSays("CPU", " of 0.5"));
    EXPECT_EQ(m_daemon.sandbox("limited")["state"].toString(), "running");
}

TEST_F(Protection, ALimitWarnsAndThenSaysThatItWasHit)
{
    openOn("filler", "head -c 18M /dev/zero > one; read -r _; head -c 18M /dev/zero > two; cat",
           {{"limits", QJsonObject{{"disk", "20M"}}}});
    const auto alert = [&] {
        return m_daemon.sandbox("filler")["alerts"].toArray().at(0)["message"].toString().mid(1);
    };
    openTab("Activity");
    ASSERT_TRUE(tileSays("Disk", "near limit"));
    EXPECT_TRUE(windowSays(alert()));
    screenshot(window(), "limit-warning");

    openTab("Terminal");
    type("\n");
    openTab("Activity");
    ASSERT_TRUE(tileSays("Disk", "limit hit"));
    EXPECT_TRUE(windowSays(alert()));
    screenshot(window(), "limit-hit");
    click(window(), "Change limits…");
    EXPECT_EQ(named<QLineEdit>(dialog("Limits of filler"), "Disk").selectedText(), "20M");
}

TEST(ReachInWords, NamesEverythingThatWasGiven)
{
    const auto words = [](const QJsonObject& reach) {
        return ui::Reach::of({.reach = typed<api::Reach>(reach)}, {}).summary.section('.', 0, 0);
    };
    EXPECT_EQ(words({{"other_hosts", "ask"}}), "Can reach a copy of %1; asks before any host");
    EXPECT_EQ(words({{"other_hosts", "deny"}, {"workspace", "read-only"}}),
              "Can reach a read-only view of %1 and no host");
    EXPECT_EQ(
        words({{"other_hosts", "log"}, {"mounts", QJsonArray{"/a", "/b"}}, {"devices", QJsonArray{"gpu"}}}),
        "Can reach a copy of %1, 2 other folders, 1 device and any public host");
}

} // namespace
} // namespace paddock::test
