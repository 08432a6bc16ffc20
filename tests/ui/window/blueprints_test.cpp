#include "tests/ui/window/window_test.h"

#include <QComboBox>
#include <QPlainTextEdit>

namespace paddock::test {
namespace {

class BlueprintWindow : public WindowTest {
protected:
    void openWith(const std::string& toml)
    {
        m_daemon.project().write("paddock.toml", toml);
        const QJsonObject context{{"context", m_daemon.context()}};
        const QJsonValue digest = m_daemon.call("policy.inspect", context).toObject().value("digest");
        m_daemon.call("policy.trust", {{"context", m_daemon.context()}, {"digest", digest}});
        openWindow({.folder = projectPath()});
        ASSERT_TRUE(windowSays("This project has no sandboxes"));
    }

    void startFrom(const QString& blueprint, const QString& command)
    {
        click(window(), "New sandbox");
        auto& form = dialog("New sandbox");
        // A combo box goes by its current text.
        auto& choice = named<QComboBox>(form, "Blueprint: None");
        ASSERT_TRUE(until([&] { return choice.findText(blueprint) > 0; }));
        choice.setCurrentText(blueprint);
        fill(form, "Command", command);
        screenshot(form, "blueprint-choice");
        click(form, "Start");
    }

    static bool logHas(const QWidget& setup, const QString& text)
    {
        return until([&] { return named<QPlainTextEdit>(setup).toPlainText().contains(text); });
    }
};

TEST_F(BlueprintWindow, SetUpShowsItsOutputAndItsRequestsCanBeAnswered)
{
    openWith("[blueprints.ci]\nsetup = ['echo \"<b>one\"', 'curl -s docs.example.test > got']");
    startFrom("ci", "cat got");
    auto& setup = dialog("Set-up of ci");
    EXPECT_TRUE(says(setup, "Step 2 of 2: curl"));
    EXPECT_TRUE(logHas(setup, "\n<b>one\n"));
    screenshot(setup, "blueprint-progress");
    click(window(), "Allow");
    EXPECT_TRUE(terminalShows(MockSite::page));
}

TEST_F(BlueprintWindow, AFailedOrCancelledSetUpLeadsBackToTheForm)
{
    openWith("[blueprints.bad]\nsetup = ['echo no such package; exit 2']\n[blueprints.slow]\nsetup = ['sleep "
             "1000']");
    startFrom("bad", "true");
    auto& failed = dialog("Set-up of bad");
    EXPECT_TRUE(says(failed, "ended with status 2"));
    EXPECT_TRUE(logHas(failed, "\nno such package"));
    screenshot(failed, "blueprint-failed");
    click(failed, "Close");

    named<QComboBox>(dialog("New sandbox"), "Blueprint: bad").setCurrentText("slow");
    click(dialog("New sandbox"), "Start");
    click(dialog("Set-up of slow"), "Cancel set-up");
    EXPECT_EQ(named<QComboBox>(dialog("New sandbox"), "Blueprint: slow").accessibleName(), "Blueprint");
    EXPECT_TRUE(m_daemon.call("sandbox.list").toArray().isEmpty());
}

TEST_F(BlueprintWindow, TheListBuildsShowsTheLogAndPrunes)
{
    openWith("[blueprints.app]\nextends = 'coding'\nsetup = ['echo built']");
    click(window(), "Blueprints");
    auto& list = dialog("Blueprints");
    for (const char* name : {"Blueprints of", "Cached layers"})
        checkModel(*named<QAbstractItemView>(list, name).model());
    ASSERT_TRUE(hasRow("Blueprints of", "app . Extends coding. 1 set-up step."));
    click(list, "Build");
    EXPECT_TRUE(says(list, "app is ready"));
    EXPECT_TRUE(hasRow("Cached layers", "app . Set-up in"));
    screenshot(list, "blueprint-list");
    click(list, "Last log");
    EXPECT_TRUE(logHas(dialog("Set-up of app"), "\nbuilt"));
    click(dialog("Set-up of app"), "Close");
    click(list, "Remove all unused");
    EXPECT_TRUE(
        until([&] { return named<QAbstractItemView>(list, "Cached layers").model()->rowCount() == 0; }));
}

} // namespace
} // namespace paddock::test
