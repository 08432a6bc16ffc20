#include "tests/ui/window/window_test.h"

#include "core/base/sys/files.h"
#include "core/base/sys/process.h"
#include "core/base/sys/sockets.h"
#include "tests/support/world/world.h"

#include <QApplication>
#include <QComboBox>
#include <QTest>

namespace paddock::test {
namespace {

/// A home with one checkout, and an agent that fetches a page of the project's git host.
class FirstRun : public WindowTest, public QObject {
protected:
    FirstRun()
    {
        must(sys::makeFolders(m_shop + "/.git"));
        must(sys::replaceFile(m_shop + "/.git/config",
                              "[remote \"origin\"]\nurl = http://docs.example.test/shop.git\n"));
        must(sys::replaceFile(m_shop + "/package-lock.json", "{}"));
        must(sys::replaceFile(m_shop + "/MINE.md", ""));
        must(sys::makeFolders(m_daemon.places().config + "/agents"));
        must(sys::replaceFile(
            m_daemon.places().config + "/agents/mine.toml",
            "name = 'My agent'\ncommand = ['sh', '-c', 'curl -s docs.example.test; sleep 600']\n"));
        QApplication::instance()->installEventFilter(this);
    }
    ~FirstRun() override { ignore(sys::removeTree(m_shop)); }

    bool eventFilter(QObject* watched, QEvent* event) override
    {
        m_inputs += watched->isWidgetType() &&
                            (event->type() == QEvent::MouseButtonPress || event->type() == QEvent::KeyPress)
                        ? 1
                        : 0;
        return false;
    }

    QDialog& chooseShop()
    {
        openWindow();
        EXPECT_TRUE(windowSays("My agent"));
        named<QAbstractButton>(window(), "Start in ~/code/shop");
        screenshot(window(), "first-run");
        click(window(), "Start in ~/code/shop");
        auto& form = dialog("New sandbox");
        named<QComboBox>(form, "Run: My agent");
        EXPECT_TRUE(says(form, "The rest of your home"));
        return form;
    }

    const std::string m_shop = qEnvironmentVariable("HOME").toStdString() + "/code/shop";
    int m_inputs = 0;
};

TEST_F(FirstRun, TwoClicksStartTheAgentUnderAProposedPolicy)
{
    auto& form = chooseShop();
    EXPECT_TRUE(says(form, "npm, for package-lock.json"));
    EXPECT_TRUE(says(form, "The hosts of npm"));
    screenshot(form, "first-run-start");
    click(form, "Start");
    EXPECT_TRUE(terminalShows(MockSite::page));
    EXPECT_EQ(m_inputs, 2);
    EXPECT_FALSE(sys::exists(m_shop + "/paddock.toml"));
}

TEST_F(FirstRun, ADeclinedProposalGrantsNothing)
{
    auto& form = chooseShop();
    click(form, "Allow what this project needs");
    EXPECT_TRUE(until([&] { return !wordsIn(form).contains("The hosts of npm"); }));
    click(form, "Start");
    EXPECT_TRUE(windowSays("wants to connect to docs.example.test"));
}

TEST_F(FirstRun, TheThirdClickTrustsAProjectsOwnPolicy)
{
    must(sys::replaceFile(m_shop + "/paddock.toml",
                          "agent = 'mine'\nnetwork.allow = ['docs.example.test']\n"));
    auto& form = chooseShop();
    EXPECT_TRUE(says(form, "you will be asked to trust"));
    EXPECT_TRUE(says(form, "docs.example.test"));
    click(form, "Start");
    click(dialog("Trust this"), "Trust");
    EXPECT_TRUE(terminalShows(MockSite::page));
    EXPECT_EQ(m_inputs, 3);

    waitForDialogToClose();
    click(window(), "New sandbox");
    QTest::keyClicks(&named<QComboBox>(dialog("New sandbox"), "Run: My agent"), "A sh");
    click(dialog("New sandbox"), "Start");
    waitForDialogToClose();
    EXPECT_TRUE(terminalShows("$")) << "a shell, although the policy names an agent";
}

TEST_F(FirstRun, AHostThatCannotSandboxGetsTheCauseAndTheFix)
{
    const auto replaceDaemon = [&](std::vector<std::string> argv) {
        m_daemon.post("daemon.stop");
        ASSERT_TRUE(until([&] {
            return !m_daemon.api().isConnected() && !sys::connectUnix(m_daemon.places().apiSocket());
        }));
        argv.insert(argv.end(), {program("paddock"), "daemon", "start"});
        sys::SpawnOptions options{.environment = sys::currentEnvironment(), .fds = {-1, -1, 2}};
        options.argv = argv;
        ASSERT_EQ(must(sys::spawn(options)).wait(), 0);
        ASSERT_TRUE(until([&] { return m_daemon.api().isConnected(); }));
    };
    // The limit that is set is that of the new user namespace alone.
    replaceDaemon({"/usr/bin/unshare", "--map-current-user", "--keep-caps", "sh", "-c",
                   R"(echo 0 > /proc/sys/user/max_user_namespaces && exec setpriv --ambient-caps=-all "$@")",
                   "sh"});
    openWindow();
    EXPECT_TRUE(windowSays("This host allows no more user namespaces.\nTo fix it: Ask its administrator"));
    screenshot(window(), "first-run-no-sandbox");
    click(window(), "Check again");
    named<QAbstractButton>(window(), "Status: No sandbox can start");
    replaceDaemon({});
    EXPECT_TRUE(until([&] { return !wordsIn(window()).contains("To fix it"); }));
}

} // namespace
} // namespace paddock::test
