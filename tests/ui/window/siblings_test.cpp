#include "core/base/sys/files.h"
#include "tests/support/world/world.h"
#include "tests/ui/window/window_test.h"

#include <QCheckBox>

namespace paddock::test {
namespace {

using SiblingsInTheWindow = WindowTest;

TEST_F(SiblingsInTheWindow, AreOfferedReviewedAndExportedEachToItsOwnDestination)
{
    const TempFolder other;
    const std::string lib = "../" + sys::baseName(other.path());
    const QString shownLib = QString::fromStdString(lib);
    m_daemon.project().write("Cargo.toml", "[dependencies]\nlib = { path = \"" + lib + "\" }\n");
    ASSERT_EQ(runInProject(
                  "for top in . " + lib +
                  "; do (cd $top; git init -q; git config user.name U; git config user.email u@example.test;"
                  "echo 1 > code.rs; git add -A; git commit -qm first) || exit; done"),
              0);
    openWindow({.folder = projectPath()});
    ASSERT_TRUE(windowSays("This project has no sandboxes"));
    click(window(), "New sandbox");
    auto& form = dialog("New sandbox");
    auto& offer = named<QCheckBox>(form, "Bring in " + shownLib + ", which Cargo.toml points to");
    EXPECT_FALSE(offer.isChecked());
    offer.click();
    fill(form, "Name", "box");
    fill(form, "Command",
         "echo 2 | tee -a code.rs " + shownLib + "/code.rs; echo 3 > " + shownLib + "/new.rs");
    screenshot(form, "siblings-new-sandbox");
    click(form, "Start");
    waitForDialogToClose();

    openTab("Changes");
    named<QAbstractButton>(window(), "Export 3 files");
    const auto paddock = program("paddock");
    ASSERT_EQ(runInProject(paddock + " export box " + lib + "/new.rs --branch fix"), 0);
    named<QAbstractButton>(window(), "Export 2 files to fix");
    screenshot(window(), "siblings-changes");
    click(window(), "Export 2 files to fix");
    auto& exporting = dialog("Export to a branch");
    EXPECT_TRUE(says(exporting, shownLib + " goes to the branch fix."));
    screenshot(exporting, "siblings-export");
    click(exporting, "Export to each");
    waitForDialogToClose();
    EXPECT_EQ(m_daemon.project().read("code.rs"), "1\n2\n");
    EXPECT_EQ(other.read("code.rs"), "1\n");
    EXPECT_EQ(runInProject("git -C " + lib + " show fix:code.rs | grep -q 2"), 0);
}

} // namespace
} // namespace paddock::test
