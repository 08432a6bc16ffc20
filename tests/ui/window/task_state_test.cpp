// How the sidebar and the header show a sandbox as a task.
#include "tests/ui/window/task_script.h"
#include "tests/ui/window/window_test.h"
#include "ui/client/state.h"
#include "ui/client/status.h"
#include "ui/kit/theme.h"
#include "ui/window/sidebar.h"

#include <QDateTime>
#include <QDir>
#include <QMenu>
#include <QProcess>
#include <QPushButton>
#include <QTest>
#include <set>

namespace paddock::test {
namespace {

class TaskState : public WindowTest {
protected:
    QAbstractItemView& sidebar() { return named<QAbstractItemView>(window(), "Projects and sandboxes"); }
    testing::AssertionResult describes(const QString& title, const QString& words)
    {
        const auto description = [&] {
            return row(sidebar(), title).data(Qt::AccessibleDescriptionRole).toString();
        };
        return testing::AssertionResult(until([&] { return description().contains(words); }))
               << description().toStdString();
    }
    bool isUnread(const QString& name) { return m_daemon.sandbox(name)["unread"].toBool(); }
};

TEST(TaskWords, EachStateHasItsOwnWordAndSymbolAndOnlyAQuestionIsAmber)
{
    using api::Activity;
    using enum api::SandboxState;
    const std::vector<std::pair<api::Sandbox, QString>> cases{
        {{.state = Starting}, "starting"},
        {{.state = Running, .activity = Activity::Working}, "working"},
        {{.state = Running, .activity = Activity::Asks}, "asks you"},
        {{.state = Running, .activity = Activity::Done, .waitingForInput = true}, "done"},
        {{.state = Running, .activity = Activity::Idle, .waitingForInput = true}, "idle"},
        {{.state = Stopped, .activity = Activity::Interrupted, .exitCode = 0}, "interrupted"},
        {{.state = Stopped, .activity = Activity::Done, .exitCode = 3}, "failed"},
        {{.state = Suspended, .activity = Activity::Working}, "paused"}};
    std::set<ui::Symbol> symbols;
    for (const auto& [sandbox, word] : cases) {
        for (const bool calling : {false, true}) {
            const auto status = ui::Status::of(sandbox, calling);
            EXPECT_EQ(status.word, word);
            EXPECT_EQ(status.ink == ui::theme::Color::Waiting, word == "asks you") << word.toStdString();
        }
        EXPECT_TRUE(symbols.insert(ui::Status::of(sandbox).symbol).second) << word.toStdString();
    }
    EXPECT_EQ(ui::Status::of({.state = Running, .command = {"make"}}).word, "running");
    EXPECT_EQ(ui::Status::of({.state = Running, .agent = "codex", .command = {"codex"}}).word, "idle");
}

TEST(TaskWords, TellsTheTimeOfTheTurnAndWhoCountedTheTokens)
{
    const qint64 now = QDateTime::currentMSecsSinceEpoch();
    constexpr qint64 hour = 3'600'000;
    EXPECT_EQ(
        ui::Status::of(
            {.state = api::SandboxState::Running, .since = {now - 2 * hour}, .started = {now - 9 * hour}})
            .age,
        "2 h");
    EXPECT_EQ(ui::Status::tokensOf({}), "");
    EXPECT_EQ(ui::Status::tokensOf({.tokens = 183'900}), "184k tokens");
    EXPECT_EQ(ui::Status::tokensOf({.tokens = 999'700, .tokensReported = true}),
              "1.0M tokens (agent’s count)");
}

TEST_F(TaskState, FollowsTheTurnAndIsUnreadOnlyUntilTheUserReallyLooks)
{
    openOn("retry", "echo ready; read _; " + prompted("Retry <b>failed</b> uploads") + "read _; " +
                        questioned("How often?") + "read _; seq 3 > a; " + replied("Done.") + "cat");
    ASSERT_TRUE(terminalShows("ready"));
    type("\n");
    EXPECT_TRUE(describes("Retry <b>failed</b> uploads", "retry\nsh · working"));
    EXPECT_TRUE(windowSays("Retry <b>failed</b> uploads\nworking\n"));
    type("\n");
    EXPECT_TRUE(windowSays("asks you"));
    EXPECT_TRUE(until([&] { return !isUnread("retry"); }));

    QWidget other;
    present(other);
    ASSERT_TRUE(until([&] { return !window().isActiveWindow(); }));
    m_daemon.call("session.input", {{"session", m_daemon.sandbox("retry")["session"]}, {"data", "Cg=="}});
    EXPECT_TRUE(describes("Retry", "unread\n1 file changed +3"));
    EXPECT_TRUE(describes("Retry", "sh · done"));
    EXPECT_TRUE(isUnread("retry"));
    screenshot(window(), "task-unread");
    present(window());
    EXPECT_TRUE(until([&] { return !isUnread("retry"); }));
}

TEST_F(TaskState, TheWindowStaysOnASandboxThatIsRenamed)
{
    m_daemon.run("other", "cat");
    openOn("old", "echo ready; cat");
    ASSERT_TRUE(terminalShows("ready"));
    m_daemon.call("sandbox.rename", {{"sandbox", "old"}, {"name", "elsewhere"}});
    ASSERT_TRUE(until([&] { return window().windowTitle().startsWith("elsewhere"); }));
    EXPECT_TRUE(hasRow("Projects and sandboxes", "^other\nelsewhere\n\\z"));
    type("still here\n");
    EXPECT_TRUE(terminalShows("ready\nstill here\nstill here"));

    for (auto* action : named<QPushButton>(window(), "More").menu()->actions())
        if (action->text() == "Rename…")
            action->trigger();
    auto& form = dialog("Rename");
    fill(form, "Title", "Fix the rounding");
    fill(form, "Name", "other");
    click(form, "Rename");
    EXPECT_TRUE(says(form, "other"));
    screenshot(form, "rename");
    fill(form, "Name", "rounding");
    click(form, "Rename");
    waitForDialogToClose();
    EXPECT_TRUE(until([&] { return window().windowTitle().startsWith("Fix the rounding"); }));
    EXPECT_EQ(m_daemon.sandbox("rounding")["title"], "Fix the rounding");
    EXPECT_EQ(sidebar().currentIndex().data().toString(), "Fix the rounding");

    // The control: a removal looks the same at first, and the window does leave.
    m_daemon.call("sandbox.remove", {{"sandbox", "rounding"}, {"force", true}, {"purge", true}});
    EXPECT_TRUE(windowSays("It has 1 sandbox."));
}

TEST_F(TaskState, AReviewFollowsARenameAlsoWhileTheWindowIsClosedAndGoesWithItsSandbox)
{
    const auto rename = [&](const char* from, const char* to) {
        m_daemon.call("sandbox.rename", {{"sandbox", from}, {"name", to}});
    };
    const QDir reviews(QString::fromStdString(m_daemon.places().state + "/reviews"));
    const auto stored = [&] { return QDir(reviews.path()).entryList({"*.json"}, QDir::Files); };
    openOn("one", "echo a > a.txt; echo b > b.txt");
    m_daemon.finished("one");
    openTab("Changes");
    named<QAbstractButton>(window(), "Export 2 files");
    auto& files = named<QAbstractItemView>(window(), "Changed files");
    QTest::mouseClick(files.viewport(), Qt::LeftButton, {},
                      files.visualRect(row(files, "b.txt")).topLeft() + QPoint(24, 14));
    named<QAbstractButton>(window(), "Export 1 file");
    rename("one", "two");
    ASSERT_TRUE(until([&] { return window().windowTitle().startsWith("two"); }));
    named<QAbstractButton>(window(), "Export 1 file");

    closeWindow();
    ASSERT_TRUE(until([&] { return stored().size() == 1 && stored().first().startsWith("two"); }));
    // As the last release named it.
    ASSERT_TRUE(QFile::rename(reviews.filePath(stored().first()), reviews.filePath("two.json")));
    rename("two", "three");
    openWindow({.sandbox = "three"});
    openTab("Changes");
    named<QAbstractButton>(window(), "Export 1 file");

    m_daemon.call("sandbox.remove", {{"sandbox", "three"}, {"force", true}, {"purge", true}});
    EXPECT_TRUE(until([&] { return stored().isEmpty(); }));
}

TEST_F(TaskState, TheHeaderCountsAGrantedFolderAndTheProjectKeepsItsGrantsInReach)
{
    const TempFolder folder;
    m_daemon.call("project.open", {{"context", m_daemon.context()}});
    const QString task = "Retry the uploads &and downloads that fail while the store is busy";
    openOn("box", prompted(task) + "paddock-ask path " + QString::fromStdString(folder.path()) +
                      " --reason notes; cat");
    ASSERT_TRUE(windowSays("Can reach"));
    const auto& origin = named<QPushButton>(window(), "Show the sandbox Retry");
    EXPECT_EQ(origin.text(), task);
    EXPECT_TRUE(origin.shortcut().isEmpty()) << "a title takes no key from the terminal";
    EXPECT_TRUE(says(named<QWidget>(window(), "Requests"), "box\n"));
    screenshot(window(), "header-long");
    EXPECT_FALSE(wordsIn(window()).contains("1 other folder"));
    chooseScope("Always in this project");
    click(window(), "Allow");
    EXPECT_TRUE(windowSays("1 other folder"));
    named<QPushButton>(window(), "Grants: 1 grant");
    for (const bool dark : {true, false}) {
        ui::theme::setDark(dark);
        screenshot(window(), dark ? "header-dark" : "header-light");
    }

    m_daemon.call("sandbox.remove", {{"sandbox", "box"}, {"force", true}});
    click(window(), "Grants…");
    click(dialog("Grants"), "Revoke");
    EXPECT_TRUE(says(dialog("Grants"), "Nothing is granted"));
}

TEST(SidebarAttempts, ShareARowOfTheSidebarThatOpensToThem)
{
    const TempFolder home;
    ui::Api api(must(sys::Places::from({{"PADDOCK_HOME", home.path()}})));
    ui::State state(api);
    state.learn(api::Project{"/shop", "shop"});
    const auto add = [&](const char* name, const char* program, api::Activity activity, const char* task) {
        state.learn(api::Sandbox{.name = name,
                                 .project = "/shop",
                                 .state = api::SandboxState::Running,
                                 .title = *task == 'a' ? "Speed up the import" : "The one that was kept",
                                 .program = program,
                                 .activity = activity,
                                 .attemptOf = task});
    };
    add("import-1", "Claude Code", api::Activity::Done, "a");
    add("kept", "Codex", api::Activity::Done, "b");
    add("import-2", "Codex", api::Activity::Working, "a");
    ui::Sidebar sidebar(state);
    QObject::connect(&sidebar, &ui::Sidebar::picked, &sidebar, &ui::Sidebar::setCurrent);
    sidebar.resize(240, 600);
    present(sidebar);
    auto& list = named<QAbstractItemView>(sidebar, "Projects and sandboxes");
    auto& model = *list.model();
    checkModel(model);
    const QString closed = "shop\nSpeed up the import\nThe one that was kept\n";
    const QString open = "shop\nSpeed up the import\nClaude Code\nCodex\nThe one that was kept\n";
    EXPECT_EQ(rowsOf(model), closed);
    EXPECT_THAT(model.index(1, 0).data(Qt::AccessibleDescriptionRole).toString().toStdString(),
                HasSubstr("2 attempts · 1 working"));
    clickRow(list, model.index(1, 0));
    EXPECT_EQ(rowsOf(model), open);
    screenshot(sidebar, "sidebar-attempts");
    clickRow(list, model.index(1, 0));
    EXPECT_EQ(rowsOf(model), closed);
    sidebar.setCurrent({ui::Place::Kind::Sandbox, "import-2"});
    EXPECT_EQ(rowsOf(model), open);
    EXPECT_EQ(list.currentIndex().row(), 3);
}

TEST_F(TaskState, TheHeaderNamesTheDestinationAndSetsIt)
{
    QProcess git;
    git.setWorkingDirectory(QString::fromStdString(m_daemon.project().path()));
    git.start("sh", {"-ec", "git init -q; git config user.name Pat; git config user.email pat@example.test;"
                            "git commit -q --allow-empty -m first"});
    ASSERT_TRUE(git.waitForFinished(-1) && git.exitCode() == 0);
    openOn("box", "echo a > a.txt; cat");
    named<QPushButton>(window(), "Destination: your checkout");
    ASSERT_TRUE(until([&] { return m_daemon.sandbox("box")["changes"].toInt() == 1; }));
    m_daemon.call("review.export",
                  {{"sandbox", "box"}, {"branch", "retry-uploads"}, {"context", m_daemon.context()}});
    const auto pick = [&](const QString& from, int item) {
        click(window(), "Destination: " + from);
        auto& menu = named<QMenu>(window(), "Destinations");
        screenshot(window(), "header-destination");
        QTest::mouseClick(&menu, Qt::LeftButton, {}, menu.actionGeometry(menu.actions().at(item)).center());
    };
    pick("retry-uploads", 0);
    pick("your checkout", 1);
    named<QPushButton>(window(), "Destination: retry-uploads");
}

} // namespace
} // namespace paddock::test
