#include "core/base/sys/files.h"
#include "tests/support/forge/mock_github.h"
#include "tests/ui/window/window_test.h"
#include "ui/window/sidebar_model.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDesktopServices>
#include <QJsonArray>
#include <QLineEdit>
#include <QMenu>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QScopeGuard>
#include <QSignalSpy>
#include <QTest>
#include <QTextBrowser>

namespace paddock::test {
namespace {

/// A project on the mock of GitHub, and an agent that answers three kinds of prompt.
class PullRequests : public WindowTest {
protected:
    PullRequests()
    {
        for (const auto& [name, value] : m_github.variables())
            qputenv(name.c_str(), value.c_str());
        m_daemon.project().write("src/upload.py", "def upload(body):\n    return put(body)\n");
        m_daemon.project().write("agent.py", R"(#!/usr/bin/python3
import json, os, re, subprocess, tty
def report(word, **fields):
    subprocess.run(["paddock-ask", "report", word], input=json.dumps({"id": "talk", **fields}).encode())
tty.setraw(0)
os.write(1, b"\x1b[?2004hagent ready\r\n")
report("waiting")
typed = b""
while True:
    typed += os.read(0, 65536)
    if not typed.endswith(b"\r") or typed.count(b"\x1b[200~") != typed.count(b"\x1b[201~"):
        continue
    prompt, typed = re.sub(r"\x1b\[20[01]~", "", typed.decode()).replace("\r", "\n").strip(), b""
    if not prompt:
        continue
    report("working", prompt=prompt)
    code = open("src/upload.py").read()
    if "NameError" in prompt:
        code = "from tenacity import retry\n" + code
    elif "too many" in prompt:
        code = code.replace("tries=9", "tries=3")
    else:
        code = "@retry(tries=9)\n" + code
    open("src/upload.py", "w").write(code)
    report("waiting", reply="Done.")
)",
                                 0755);
        EXPECT_EQ(runInProject(
                      "git init -q -b main; git config user.name T; git config user.email t@example.test;"
                      "git add .; git commit -qm Start; git remote add origin git@github.com:acme/shop.git;"
                      "git push -q -u origin main"),
                  0);
    }
    ~PullRequests() override
    {
        for (const auto& [name, value] : m_github.variables())
            qunsetenv(name.c_str());
    }

    void startAgent()
    {
        must(sys::makeFolders(m_daemon.places().config + "/agents"));
        must(sys::replaceFile(
            m_daemon.places().config + "/agents/a.toml",
            "name = 'My agent'\ncommand = ['" + m_daemon.project().path("agent.py") +
                "']\nreports = { conversation = ['id'], prompt = ['prompt'], reply = ['reply'] }\n"));
        openOn("box", {}, {{"agent", "a"}, {"command", QJsonArray{}}});
        ASSERT_TRUE(terminalShows("agent ready"));
    }
    [[nodiscard]] bool turnEnds(int number)
    {
        return until([&] {
            const auto turns = m_daemon.call("turn.list", {{"sandbox", "box"}}).toArray();
            return turns.size() == number && turns.last()["state"] == "done";
        });
    }
    QString lastPrompt()
    {
        return m_daemon.call("turn.list", {{"sandbox", "box"}}).toArray().last()["prompt"].toString();
    }
    void exportAs(const QString& item)
    {
        // A click on the button would run the menu's own event loop.
        QMenu* menu = named<QPushButton>(window(), "Other ways to export").menu();
        menu->popup(window().geometry().center());
        for (auto* action : menu->actions())
            if (action->text().startsWith(item))
                QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(action).center());
    }
    /// An export waits until the file's new version has been in view for a moment.
    void readAndThen(const std::function<void()>& beginExport)
    {
        ASSERT_TRUE(until([&] {
            beginExport();
            return find<QDialog>(window()) != nullptr;
        })) << wordsIn(window()).toStdString();
    }
    std::string onForge(const std::string& object)
    {
        return must(sys::capture({{"/usr/bin/git", "-C", m_github.path("acme/shop.git"), "show", object}},
                                 30000))
            .output;
    }
    QDialog& openDetails()
    {
        click(window(), "Checks and comments");
        return dialog("Pull request #412");
    }
    [[nodiscard]] bool sidebarSays(const QString& words)
    {
        const auto& model = *named<QAbstractItemView>(window(), "Projects and sandboxes").model();
        return until([&] {
            const auto& row = static_cast<const ui::SidebarModel&>(model).at(model.index(1, 0));
            return row.who + " · " + ui::joined(row.news) == words;
        });
    }
    void expectNoConflict()
    {
        for (const auto change : m_daemon.call("review.changes", {{"sandbox", "box"}})["changes"].toArray())
            EXPECT_FALSE(change.toObject()["conflict"].toBool());
        EXPECT_THAT(wordsIn(window()).toLower().toStdString(), Not(HasSubstr("conflict")));
    }

    MockGitHub m_github;
};

TEST_F(PullRequests, GoTwiceRoundFromThePromptToTheCleanUp)
{
    startAgent();
    openTab("Turns");
    named<QPlainTextEdit>(window(), "Next prompt").setFocus();
    type("Retry failed uploads\n");
    ASSERT_TRUE(turnEnds(1));

    openTab("Changes");
    ASSERT_TRUE(shows("Diff", "+@retry(tries=9)"));
    type("c");
    named<QPlainTextEdit>(window(), "Comment for the agent").setPlainText("Nine is too many.");
    click(window(), "Save");
    click(window(), "Send 1 comment");
    ASSERT_TRUE(turnEnds(2));
    ASSERT_TRUE(shows("Diff", "+@retry(tries=3)"));

    readAndThen([&] { exportAs("As a pull request"); });
    auto& first = dialog("Open a pull request");
    ASSERT_TRUE(until([&] {
        return named<QPlainTextEdit>(first, "Commit message")
                   .toPlainText()
                   .startsWith("Retry failed uploads") &&
               named<QComboBox>(first, "Open it in").currentText() == "github.com/acme/shop";
    }));
    fill(first, "Branch", "retry-uploads");
    screenshot(first, "pull-open");
    click(first, "Commit, push and open");
    waitForDialogToClose();
    ASSERT_TRUE(windowSays("Opened pull request #412"));
    EXPECT_EQ(m_github.pulls().at(0)["title"], "Retry failed uploads");
    EXPECT_THAT(onForge("retry-uploads:src/upload.py"), testing::StartsWith("@retry(tries=3)\n"));

    m_github.change(
        412, {{"checks",
               {{{"name", "lint"}, {"conclusion", "SUCCESS"}},
                {{"name", "tests"},
                 {"conclusion", "FAILURE"},
                 {"log", "NameError: <b>retry</b> is not defined"}}}},
              {"comments", {{{"author", {{"login", "ada"}}}, {"body", "<i>Where</i> is retry from?"}}}}});
    auto& details = openDetails();
    ASSERT_TRUE(says(details, "CI / tests · failed"));
    EXPECT_TRUE(says(details, "<i>Where</i> is retry from?"));
    screenshot(details, "pull-details");
    screenshot(window(), "pull-failed");
    click(details, "Send the log of CI / tests");
    auto& forward = dialog("Send this to My agent?");
    const auto prompt = named<QPlainTextEdit>(forward, "Prompt").toPlainText();
    EXPECT_THAT(prompt.toStdString(), HasSubstr("\n> NameError: <b>retry</b> is not defined\n"));
    EXPECT_TRUE(turnEnds(2)) << "nothing is sent before the click";
    screenshot(forward, "pull-forward");
    click(forward, "Send");
    waitForDialogToClose();
    ASSERT_TRUE(turnEnds(3));
    EXPECT_EQ(lastPrompt(), prompt);
    EXPECT_TRUE(sidebarSays("#412 · checks fail · +1"));

    ASSERT_TRUE(shows("Diff", "+from tenacity import retry"));
    EXPECT_THAT(textOf("Diff").toStdString(), Not(HasSubstr("+@retry")));
    expectNoConflict();
    readAndThen([&] { click(window(), "Export 1 file to retry-uploads"); });
    auto& second = dialog("Update the pull request");
    EXPECT_TRUE(named<QCheckBox>(second, "Push it to #412").isChecked());
    screenshot(second, "pull-update");
    click(second, "Commit and push");
    waitForDialogToClose();
    ASSERT_TRUE(windowSays("Pushed retry-uploads to origin"));
    EXPECT_EQ(m_github.pulls().size(), 1U);

    m_github.change(412, {{"checks", {{{"name", "tests"}, {"conclusion", "SUCCESS"}}}}});
    auto& passing = openDetails();
    ASSERT_TRUE(says(passing, "CI / tests · passed"));
    EXPECT_TRUE(sidebarSays("#412 · checks pass"));
    click(passing, "Merge…");
    screenshot(dialog("Merge #412 into main?"), "pull-merge");
    click(dialog("Merge #412 into main?"), "Merge");
    waitForDialogToClose();
    EXPECT_TRUE(sidebarSays("#412 · merged"));
    EXPECT_EQ(onForge("main:src/upload.py"),
              "from tenacity import retry\n@retry(tries=3)\ndef upload(body):\n    return put(body)\n");
    expectNoConflict();
    screenshot(window(), "pull-merged");

    click(window(), "Clean up…");
    screenshot(dialog("Clean up after"), "pull-clean-up");
    click(dialog("Clean up after"), "Clean up");
    waitForDialogToClose();
    EXPECT_TRUE(m_daemon.call("sandbox.list").toArray().isEmpty());
    EXPECT_EQ(m_daemon.call("sandbox.removed")["sandboxes"].toArray().size(), 1);
    EXPECT_EQ(runInProject(R"sh(test "$(git branch; git status --porcelain)" = '* main')sh"), 0);
}

TEST_F(PullRequests, AFailureLosesNoTextAndCommitsOnlyOnce)
{
    openOn("box", "echo new > a.txt");
    m_daemon.finished("box");
    openTab("Changes");
    ASSERT_TRUE(shows("Diff", "+new"));
    exportAs("As a pull request");
    auto& form = dialog("Open a pull request");
    fill(form, "Title", "My title");
    fill(form, "Merge into", "missing");
    named<QCheckBox>(form, "Open it as a draft").setChecked(true);
    click(form, "Commit, push and open");
    ASSERT_TRUE(says(form, "must be a branch"));
    screenshot(form, "pull-refused");
    fill(form, "Merge into", "main");
    click(form, "Push and open");
    waitForDialogToClose();
    EXPECT_EQ(m_github.pulls().at(0)["title"], "My title");
    EXPECT_EQ(m_github.pulls().at(0)["commits"].size(), 1U);

    click(window(), "Overview");
    EXPECT_TRUE(hasRow("Tasks", "all exported \\| #412 draft · paddock/box"));
    screenshot(window(), "pull-overview");
    static_cast<ui::MainWindow&>(window()).reopen({.sandbox = "box"});
    click(openDetails(), "Ready for review");
    EXPECT_TRUE(sidebarSays("#412 · open"));
}

TEST_F(PullRequests, WithoutALoginTheBrowserGetsTheForgesPage)
{
    // Qt hands the address to a method by its name, and any signal with a URL will do.
    QTextBrowser browser;
    const QSignalSpy opened(&browser, &QTextBrowser::anchorClicked);
    QDesktopServices::setUrlHandler("https", &browser, "anchorClicked");
    const auto unset = qScopeGuard([] { QDesktopServices::unsetUrlHandler("https"); });
    m_github.logOut();
    openOn("box", "echo new > a.txt");
    m_daemon.finished("box");
    m_daemon.call("review.export", {{"sandbox", "box"}, {"branch", "work"}, {"context", m_daemon.context()}});
    openTab("Changes");
    click(window(), "Pull request…");
    click(dialog("Open a pull request"), "Push and open");
    ASSERT_TRUE(windowSays("is not logged in"));
    ASSERT_EQ(opened.size(), 1);
    EXPECT_EQ(opened[0][0].toUrl(), QUrl("https://github.com/acme/shop/compare/work?expand=1"));
    EXPECT_EQ(onForge("work:a.txt"), "new\n");
}

} // namespace
} // namespace paddock::test
