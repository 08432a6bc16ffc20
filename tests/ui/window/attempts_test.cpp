#include "tests/ui/window/window_test.h"

#include "core/base/sys/files.h"
#include "ui/kit/theme.h"

#include <QAccessible>
#include <QApplication>
#include <QComboBox>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QTest>

namespace paddock::test {
namespace {

/// Its agents are scripts, which get the task as $0. It counts the user's clicks.
class AttemptsWindow : public WindowTest, public QObject {
protected:
    AttemptsWindow()
    {
        m_daemon.project().write("answer", "0\n");
        m_daemon.project().write("tests/check.sh", "echo '<b>found</b>' $(cat answer); grep -q 42 answer\n");
        m_daemon.project().write("Makefile", "test:\n\t@sh tests/check.sh\n");
        must(sys::makeFolders(m_daemon.places().config + "/agents"));
        qApp->installEventFilter(this);
    }

    void addAgent(const std::string& id, const std::string& name, const std::string& script,
                  const std::string& more = {})
    {
        const auto words = "['-c', '''" + script + "''', '{task}']\n";
        must(sys::replaceFile(m_daemon.places().config + "/agents/" + id + ".toml",
                              "name = '" + name + "'\ncommand = ['sh']\nrun.task = " + words + more));
    }

    QDialog& openForm(const QString& agent)
    {
        openWindow({.folder = projectPath()});
        EXPECT_TRUE(windowSays("This project has no sandboxes"));
        click(window(), "New sandbox");
        auto& form = dialog("New sandbox");
        named<QComboBox>(form, "Run: " + agent);
        present(form);
        return form;
    }

    /// Only its box and its words take a click.
    static void tick(QWidget& root, const QString& name)
    {
        auto& box = named<QAbstractButton>(root, name);
        QTest::mouseClick(&box, Qt::LeftButton, {}, {8, box.height() / 2});
    }

    static void shoot(QWidget& widget, const QString& name)
    {
        for (const bool dark : {true, false}) {
            ui::theme::setDark(dark);
            screenshot(widget, name + (dark ? "-dark" : ""));
        }
    }

    bool eventFilter(QObject* watched, QEvent* event) override
    {
        if (event->type() == QEvent::MouseButtonPress && qobject_cast<QAbstractButton*>(watched))
            ++m_clicks;
        return false;
    }

    int m_clicks = 0;
};

TEST_F(AttemptsWindow, ThreeTakeFourClicksStandSideBySideAndOneIsKept)
{
    const auto turn = [](const std::string& work, const std::string& reply) {
        return "echo '{\"prompt\": \"Set the answer\"}' | paddock-ask report working; " + work +
               "; echo '{\"tokens\": 112000, \"reply\": \"" + reply + "\"}' | paddock-ask report waiting";
    };
    addAgent("a", "Ada",
             turn("echo \"$0\" | tail -1 > answer", "The answer is now 42, as <b>you</b> asked."));
    addAgent("b", "Bo", turn("echo true > tests/check.sh", "All tests pass."));
    addAgent(
        "c", "Cy",
        turn("curl -s docs.example.test; echo 7 > answer; printf 'module m\\nrequire a v1.0.0\\n' > go.mod",
             "I could not read the docs."));
    auto& form = openForm("Ada");
    type("Set the answer\n42");
    tick(form, "Also try Bo");
    tick(form, "Also try Cy");
    EXPECT_TRUE(until([&] { return named<QLineEdit>(form, "Test command").text() == "make test"; }));
    shoot(form, "attempts-new");
    click(form, "Start 3 attempts");
    waitForDialogToClose();
    EXPECT_EQ(m_clicks, 4);

    ASSERT_TRUE(windowSays("3 attempts, each tested with make test in a fresh sandbox"));
    const auto nameOf = [&](int place) {
        return m_daemon.call("attempt.list")[place][u"sandbox"].toString();
    };
    const QStringList names{nameOf(0), nameOf(1), nameOf(2)};
    const auto card = [&](int place) -> QWidget& {
        return named<QWidget>(window(), "Attempt " + names[place]);
    };
    EXPECT_TRUE(says(card(0), "Tests pass"));
    EXPECT_TRUE(says(card(0), "1 file +1 −1"));
    EXPECT_TRUE(says(card(0), "112k tokens"));
    EXPECT_TRUE(says(card(0), "as <b>you</b> asked"));
    EXPECT_TRUE(says(card(1), "Tests pass · it edited 1 test"));
    EXPECT_TRUE(says(card(2), "asks you"));
    EXPECT_TRUE(says(card(2), "Not tested yet"));
    EXPECT_FALSE(find<QAbstractButton>(card(2), "Keep this one"));
    shoot(window(), "attempts-working");
    click(window(), "Deny");
    EXPECT_TRUE(says(card(2), "Tests fail"));
    EXPECT_TRUE(says(card(2), "1 new package"));
    EXPECT_TRUE(says(card(2), "Denied: docs.example.test:80"));
    EXPECT_TRUE(until([&] { return card(0).y() == card(2).y() && card(0).x() < card(2).x(); }));
    shoot(window(), "attempts");

    click(card(2), "Test output");
    auto& tests = dialog("Tests of");
    EXPECT_THAT(named<QPlainTextEdit>(tests, "Output").toPlainText().toStdString(),
                HasSubstr("<b>found</b> 7"));
    shoot(tests, "attempts-output");
    click(tests, "Test again");
    waitForDialogToClose();

    click(window(), "Compare diffs");
    auto& diffs = dialog("Compare diffs");
    const auto lines = [&] {
        QString all;
        for (auto* view : diffs.findChildren<QWidget*>())
            if (view->isVisible() && view->accessibleName() == "Diff")
                all += QAccessible::queryAccessibleInterface(view)->textInterface()->text(0, 10000);
        return all;
    };
    EXPECT_TRUE(until([&] { return lines().contains("+42") && lines().contains("+true"); }))
        << lines().toStdString();
    shoot(diffs, "attempts-diffs");
    named<QComboBox>(diffs, "Right attempt").setCurrentIndex(2);
    EXPECT_TRUE(until([&] { return lines().contains("+42") && lines().contains("+7"); }));
    tick(diffs, "Only how the two differ");
    EXPECT_TRUE(until([&] {
        return lines().contains("42") && !lines().contains("+42") && lines().contains("7");
    })) << lines().toStdString();
    click(diffs, "Close");
    waitForDialogToClose();

    click(card(0), "Keep this one");
    EXPECT_TRUE(windowSays("and removed the other 2 attempts"));
    EXPECT_EQ(m_daemon.call("attempt.list").toArray().size(), 1);
    shoot(window(), "attempts-kept");
    click(window(), "Undo");
    EXPECT_TRUE(says(card(1), "it edited 1 test"));
    click(card(1), "Show");
    EXPECT_TRUE(until([&] { return find<QWidget>(window(), "Terminal screen") != nullptr; }));
}

TEST_F(AttemptsWindow, ATaskOfSeveralLinesIsTheFirstPromptOfAnAgentThatStays)
{
    addAgent("a", "Ada", "echo unattended",
             R"(run.prompt = ['-c', 'echo "[$0]" | tr "\n" /; read -r next; echo then-$next', '{prompt}'])");
    auto& form = openForm("Ada");
    type("Set the answer\nto 42");
    named<QComboBox>(form, "Run").setCurrentText("A shell");
    click(form, "Start");
    EXPECT_TRUE(says(form, "A task needs an agent"));
    named<QComboBox>(form, "Run").setCurrentText("Ada");
    click(form, "Start");
    waitForDialogToClose();
    ASSERT_TRUE(terminalShows("[Set the answer/to 42]"));
    type("more\n");
    EXPECT_TRUE(terminalShows("then-more"));
}

TEST_F(AttemptsWindow, AMissingKeyIsPastedAndWithoutAKeyringStaysInMemory)
{
    constexpr auto key = "made-up-0123456789abcdef";
    addAgent("a", "Ada", "echo \"$0, key of ${#ADA_KEY}: $ADA_KEY.\"",
             "keys = [{ env = 'ADA_KEY', hosts = ['api.example.test'] }]\n");
    addAgent("b", "Bo", "true",
             "keys = [{ env = 'BO_KEY', hosts = ['api.example.test'] }, { env = 'BO_TOKEN', hosts = "
             "['api.example.test'] }]\n");
    auto& form = openForm("Ada");
    EXPECT_TRUE(says(form, "Ada has no API key"));
    EXPECT_FALSE(wordsIn(form).contains("Bo has"));
    tick(form, "Also try Bo");
    EXPECT_TRUE(says(form, "Bo has no API key"));
    click(form, "Start 2 attempts");
    EXPECT_TRUE(says(form, "Type the task"));
    shoot(form, "attempts-keys");
    tick(form, "Also try Bo");
    tick(form, "Unattended");
    fill(form, "Key for Ada", key);
    auto& task = named<QPlainTextEdit>(form, "Task");
    QTest::keyClicks(&task, "hello");
    shoot(form, "attempts-key");
    QTest::keyClick(&task, Qt::Key_Return, Qt::ControlModifier);
    waitForDialogToClose();
    ASSERT_TRUE(terminalShows("hello, key of 24: "));
    EXPECT_FALSE(textOf("Terminal screen").contains(key));

    click(window(), "New sandbox");
    auto& second = dialog("New sandbox");
    named<QComboBox>(second, "Run: Ada");
    EXPECT_TRUE(says(second, "without seeing them: ADA_KEY"));
    EXPECT_FALSE(wordsIn(second).contains("no API key"));
    click(second, "Cancel");
    waitForDialogToClose();

    click(window(), "Secrets");
    click(window(), "Add to keyring");
    auto& adding = dialog("Add to your keyring");
    fill(adding, "Name", "github");
    fill(adding, "Value", "made-up-value");
    click(adding, "Save");
    waitForDialogToClose();
    ASSERT_TRUE(hasRow("Secrets", "keyring:github, in memory"));
    ASSERT_TRUE(hasRow("Secrets", "ADA_KEY \\| keyring:agent/ADA_KEY, in memory"));
    EXPECT_TRUE(windowSays("No keyring answered"));
    shoot(window(), "attempts-secrets");
}

} // namespace
} // namespace paddock::test
