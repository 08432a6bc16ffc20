#include "core/base/sys/files.h"
#include "core/base/sys/process.h"
#include "core/base/sys/sockets.h"
#include "tests/support/world/expect.h"
#include "tests/support/world/world.h"
#include "tests/ui/window/window_test.h"

#include <QAbstractButton>
#include <QComboBox>
#include <QLineEdit>
#include <QTest>
#include <csignal>

namespace paddock::test {
namespace {

using Lifecycle = WindowTest;

TEST_F(Lifecycle, AFailedStartKeepsWhatWasTyped)
{
    openWindow({.folder = projectPath()});
    ASSERT_TRUE(windowSays("This project has no sandboxes."));
    screenshot(window(), "project");
    click(window(), "New sandbox");
    auto& form = dialog("New sandbox");
    fill(form, "Command", "no-such-program --flag");
    fill(form, "Name", "kept");
    fill(form, "Hosts", "docs.example.test, api.example.test:443");
    click(form, "Start");
    ASSERT_TRUE(says(form, "no-such-program")) << wordsIn(form).toStdString();
    screenshot(form, "new-sandbox-error");
    EXPECT_EQ(named<QLineEdit>(form, "Command").text(), "no-such-program --flag");
    EXPECT_TRUE(m_daemon.call("sandbox.list").toArray().isEmpty());

    fill(form, "Command", "echo 'it works'");
    fill(form, "Project", "relative/path");
    click(form, "Start");
    EXPECT_TRUE(says(form, "type its full path"));

    fill(form, "Project", projectPath());
    // The tests' user has no subordinate ids.
    auto& containers = named<QAbstractButton>(form, "Let it run containers");
    QTest::keyClick(&containers, Qt::Key_Space);
    EXPECT_TRUE(says(form, "to run containers"));
    click(form, "Start");
    EXPECT_TRUE(says(form, "ontainers need")) << wordsIn(form).toStdString();
    screenshot(form, "new-sandbox-containers");
    QTest::keyClick(&containers, Qt::Key_Space);

    QTest::keyClick(&named<QAbstractButton>(form, "Dry run"), Qt::Key_Space);
    click(form, "Start");
    waitForDialogToClose();
    EXPECT_TRUE(terminalShows("it works"));
    EXPECT_TRUE(m_daemon.sandbox("kept")["dry_run"].toBool());
    EXPECT_EQ(m_daemon.sandbox("kept")["allow"].toArray().size(), 2);
}

TEST_F(Lifecycle, WithNothingTypedItStartsAShell)
{
    openWindow({.folder = projectPath() + "/"});
    ASSERT_TRUE(windowSays("This project has no sandboxes."));
    QTest::keyClick(&window(), Qt::Key_N, Qt::ControlModifier | Qt::ShiftModifier);
    auto& run = named<QComboBox>(dialog("New sandbox"));
    ASSERT_TRUE(until([&] { return run.count() > 2; })) << "the agents are listed";
    // The machine may have an agent, which would be the first choice.
    run.setCurrentText("A shell");
    click(dialog("New sandbox"), "Start");
    waitForDialogToClose();
    ASSERT_TRUE(terminalShows("$"));
    type("echo $((6 * 7)) $TERM\n");
    EXPECT_TRUE(terminalShows("42 xterm-256color"));
}

TEST_F(Lifecycle, StopStartAgainAndRemoveNamingTheLoss)
{
    m_daemon.call("project.open", {{"context", m_daemon.context()}});
    openOn("work", "echo run >> runs.txt; echo runs: $(wc -l < runs.txt); cat");
    ASSERT_TRUE(terminalShows("runs: 1"));
    click(window(), "Stop");
    click(window(), "Start again");
    ASSERT_TRUE(terminalShows("runs: 2"));
    click(window(), "Stop");

    click(window(), "Remove…");
    ASSERT_TRUE(says(dialog("Remove work?"), "1 change was not exported:\nruns.txt"));
    EXPECT_TRUE(says(dialog("Remove work?"), "Its record is kept"));
    screenshot(dialog("Remove work?"), "remove");
    QTest::keyClick(&dialog("Remove work?"), Qt::Key_Return);
    waitForDialogToClose();
    EXPECT_TRUE(m_daemon.tryCall("sandbox.get", {{"sandbox", "work"}})) << "Enter cancels";
    screenshot(window(), "stopped");

    click(window(), "Remove…");
    click(dialog("Remove work?"), "Remove");
    waitForDialogToClose();
    EXPECT_TRUE(windowSays("This project has no sandboxes."));
    EXPECT_TRUE(m_daemon.call("sandbox.list").toArray().isEmpty());

    click(window(), "Take off the list");
    named<QAbstractButton>(window(), "Try it");
    EXPECT_EQ(m_daemon.project().read("src/main.py"), "print('hello')\n");
}

TEST_F(Lifecycle, RemoveNamesASnapshotThatHoldsWorkAndLooksAgainForLateWork)
{
    openOn("work", "echo new > new.txt");
    m_daemon.finished("work");
    const auto restore = [&](const char* tag) {
        m_daemon.call(
            "snapshot.restore",
            {{"sandbox", "work"}, {"tag", tag}, {"backup", false}, {"context", m_daemon.context()}});
    };
    m_daemon.call("snapshot.create", {{"sandbox", "work"}, {"tag", "precious"}});
    restore("start");
    click(window(), "Remove…");
    EXPECT_TRUE(says(dialog("Remove work?"), "1 snapshot has work that was not exported:\nprecious"));
    screenshot(dialog("Remove work?"), "remove-snapshot");
    click(dialog("Remove work?"), "Cancel");
    waitForDialogToClose();

    m_daemon.call("snapshot.remove", {{"sandbox", "work"}, {"tag", "precious"}});
    click(window(), "Remove…");
    auto& form = dialog("Remove work?");
    ASSERT_TRUE(says(form, "no changes left"));
    m_daemon.call("sandbox.start", {{"sandbox", "work"}, {"context", m_daemon.context()}});
    m_daemon.finished("work");
    click(form, "Remove");
    ASSERT_TRUE(says(form, "not exported:\nnew.txt"));
    click(form, "Remove anyway");
    EXPECT_TRUE(until([&] { return m_daemon.call("sandbox.list").toArray().isEmpty(); }));
}

TEST_F(Lifecycle, RemoveNamesCommitsAndSnapshotsBesideFilesAndNeverForcesOnAnOldList)
{
    const std::string start = "git init -q; git config user.name T; git config user.email t@example.test; "
                              "git add -A; git commit -qm Start";
    ASSERT_EQ(runInProject(start), 0);
    openOn("work", "if [ -e scratch.log ]; then echo late > late.txt; exit; fi; "
                   "git switch -qc side && echo a > feature.py && git add . && "
                   "git -c user.name=T -c user.email=t@example.test commit -qm Feature && "
                   "git switch -q - && echo x > scratch.log");
    m_daemon.finished("work");
    m_daemon.call("snapshot.create", {{"sandbox", "work"}, {"tag", "precious"}});
    click(window(), "Remove…");
    auto& form = dialog("Remove work?");
    ASSERT_TRUE(says(form, "1 change was not exported:\nscratch.log"));
    EXPECT_TRUE(says(form, "your project lacks:\nthe commits of side"));
    EXPECT_TRUE(says(form, "not exported:\nprecious"));
    screenshot(form, "remove-all-kinds");

    m_daemon.call("sandbox.start", {{"sandbox", "work"}, {"context", m_daemon.context()}});
    m_daemon.finished("work");
    const EndlessDoubleClick endless;
    click(form, "Remove");
    ASSERT_TRUE(says(form, "late.txt\nscratch.log"));
    auto& anyway = named<QAbstractButton>(form, "Remove anyway");
    QTest::mouseDClick(&anyway, Qt::LeftButton);
    QTest::mouseClick(&anyway, Qt::LeftButton);
    EXPECT_TRUE(anyway.isEnabled()) << "the rest of a double click starts no removal";
    EXPECT_FALSE(anyway.hasFocus()) << "nor does an Enter after it";
    EXPECT_TRUE(m_daemon.tryCall("sandbox.get", {{"sandbox", "work"}}));
    QTest::keyClick(&anyway, Qt::Key_Space);
    EXPECT_TRUE(until([&] { return m_daemon.call("sandbox.list").toArray().isEmpty(); }));
}

TEST_F(Lifecycle, RemoveLeavesIgnoredFilesOutAndAsksAgainWhenTheCountIsTheSame)
{
    m_daemon.project().write(".gitignore", "*.log\n");
    openOn("work",
           "touch a.log b.log; if [ -e one ]; then mv one two; elif [ -e two ]; then echo more >> two; "
           "else echo 1 > one; fi");
    m_daemon.finished("work");
    click(window(), "Remove…");
    auto& form = dialog("Remove work?");
    ASSERT_TRUE(says(form, "1 change was not exported:\none"));
    auto& remove = named<QAbstractButton>(form, "Remove");
    for (int round = 0; round < 2; ++round) {
        m_daemon.call("sandbox.start", {{"sandbox", "work"}, {"context", m_daemon.context()}});
        m_daemon.finished("work");
        QTest::keyClick(&remove, Qt::Key_Space);
        ASSERT_FALSE(remove.isEnabled());
        ASSERT_TRUE(until([&] { return remove.isEnabled(); }));
        ASSERT_TRUE(says(form, "1 change was not exported:\ntwo"));
        ASSERT_TRUE(m_daemon.tryCall("sandbox.get", {{"sandbox", "work"}}));
    }
    click(form, "Remove anyway");
    EXPECT_TRUE(until([&] { return m_daemon.call("sandbox.list").toArray().isEmpty(); }));
}

TEST_F(Lifecycle, TheSidebarFollowsSandboxesMadeElsewhere)
{
    openOn("shown", "echo ready; cat");
    m_daemon.run("editor", "echo x > a.txt; echo y > b.txt");
    m_daemon.run("asker", "curl -s docs.example.test");
    auto& sidebar = named<QAbstractItemView>(window(), "Projects and sandboxes");
    const auto describes = [&](const QString& name, const QString& words) {
        return until([&] {
            return row(sidebar, name).data(Qt::AccessibleDescriptionRole).toString().contains(words);
        });
    };
    EXPECT_TRUE(describes("editor", "sh · done"));
    EXPECT_TRUE(describes("editor", "\n2 files changed +2"));
    EXPECT_TRUE(describes("asker", "asks you"));
    screenshot(window(), "sidebar");

    m_daemon.call("sandbox.remove", {{"sandbox", "editor"}, {"force", true}});
    EXPECT_TRUE(hasRow("Projects and sandboxes", "^shown\nasker$"));
    EXPECT_EQ(sidebar.currentIndex().data().toString(), "shown");
    click(window(), "Show the sandbox asker");
    EXPECT_EQ(sidebar.currentIndex().data().toString(), "asker");
}

TEST_F(Lifecycle, SaysWhenItCannotOpenWhatWasAskedFor)
{
    openWindow({.sandbox = "missing"});
    EXPECT_TRUE(windowSays("There is no sandbox named “missing”."));
    closeWindow();
    openWindow({.folder = projectPath() + "/missing"});
    EXPECT_TRUE(windowSays(projectPath() + "/missing"));
    named<QAbstractButton>(window(), "Try it");
}

TEST_F(Lifecycle, ADaemonThatKeepsDyingShowsABannerAndIsNotRestartedAgain)
{
    openOn("victim", "echo work > work.txt; echo ready; cat");
    ASSERT_TRUE(terminalShows("ready"));
    for (int killed = 0, round = 0; round < 4; ++round) {
        ASSERT_TRUE(until([&] {
            const auto status = m_daemon.tryCall("daemon.status");
            return status && (*status)["pid"].toInt() != killed && !wordsIn(window()).contains("daemon");
        }));
        killed = m_daemon.call("daemon.status")["pid"].toInt();
        ::kill(killed, SIGKILL);
    }
    ASSERT_TRUE(windowSays("daemon has stopped. Your agents go on"));
    screenshot(window(), "daemon-lost");
    EXPECT_FALSE(until([&] { return sys::connectUnix(m_daemon.places().apiSocket()).has_value(); }, 2500));

    click(window(), "Start the daemon");
    ASSERT_TRUE(until(
        [&] { return !wordsIn(window()).contains("daemon has stopped") && m_daemon.api().isConnected(); }));
    EXPECT_EQ(m_daemon.sandbox("victim")["state"].toString(), "running");
    EXPECT_TRUE(terminalShows("ready"));
    openTab("Changes");
    EXPECT_TRUE(hasRow("Changed files", "work.txt"));
}

TEST_F(Lifecycle, AStoppedDaemonIsNotRestartedUnasked)
{
    openOn("victim", "echo ready; cat");
    ASSERT_TRUE(terminalShows("ready"));
    m_daemon.post("daemon.stop");
    ASSERT_TRUE(windowSays("daemon has stopped. No sandbox runs"));
    EXPECT_FALSE(until([&] { return sys::connectUnix(m_daemon.places().apiSocket()).has_value(); }, 2500));
    EXPECT_TRUE(terminalShows("ready"));
}

TEST(Program, StartsTheDaemonAndExplainsItsArguments)
{
    const TempFolder home;
    sys::SpawnOptions options{.environment = sys::currentEnvironment()};
    options.environment["PADDOCK_HOME"] = home.path();
    const auto run = [&](std::vector<std::string> argv) {
        argv[0] = program(argv[0]);
        options.argv = argv;
        return must(sys::capture(options, 30000));
    };
    EXPECT_THAT(run({"paddock-gui", "--help"}).output, HasSubstr("paddock-gui [FOLDER] [--sandbox NAME]"));
    EXPECT_EQ(run({"paddock-gui", "--sandbox"}).status, 2);
    EXPECT_EQ(run({"paddock-gui", "--bogus"}).status, 2);
    EXPECT_EQ(run({"paddock-gui", "one", "two"}).status, 2);
    const auto places = must(sys::Places::from(options.environment));
    EXPECT_FALSE(sys::exists(places.state));

    options.argv = {program("paddock-gui")};
    auto gui = must(sys::spawn(options));
    EXPECT_TRUE(eventually([&] { return sys::connectUnix(places.apiSocket()).has_value(); }));
    gui.signal(SIGTERM);
    gui.wait();
    EXPECT_TRUE(sys::connectUnix(places.apiSocket())) << "the daemon outlives the window";
    EXPECT_EQ(run({"paddock", "daemon", "stop"}).status, 0);
}

} // namespace
} // namespace paddock::test
