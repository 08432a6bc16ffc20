#include "tests/ui/window/window_test.h"

#include <QTest>

namespace paddock::test {
namespace {

using Reviewing = WindowTest;

TEST_F(Reviewing, AFileLeadsToItsCommandInActivity)
{
    openOn("box", "sleep 0.1; sort -o a.txt /etc/passwd; sleep 0.1");
    m_daemon.finished("box");
    openTab("Changes");
    click(window(), "Show in Activity");
    const auto& tree = named<QAbstractItemView>(window(), "Processes");
    EXPECT_TRUE(until([&] { return tree.currentIndex().data().toString().startsWith("sort -o a.txt"); }));
}

TEST_F(Reviewing, ASandboxCanStartFromACommit)
{
    const std::string start =
        "git init -q; echo committed > a.txt; git add a.txt;"
        "git -c user.name=T -c user.email=t@example.test commit -qm Start; echo dirty > a.txt";
    ASSERT_EQ(runInProject(start), 0);
    openWindow();
    named<QAbstractButton>(window(), "Try it");
    click(window(), "New sandbox");
    auto& form = dialog("New sandbox");
    fill(form, "Project", projectPath());
    fill(form, "Command", "sed s/^/is-/ a.txt");
    fill(form, "From", "HEAD");
    click(form, "Start");
    EXPECT_TRUE(terminalShows("is-committed"));
}

} // namespace
} // namespace paddock::test
