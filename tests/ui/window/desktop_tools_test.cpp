#include "tests/ui/window/window_test.h"

namespace paddock::test {
namespace {

/// A window that a desktop's launcher started: its PATH has nothing of the user's.
class FromTheDesktop : public WindowTest {
protected:
    FromTheDesktop()
    {
        qputenv("HOME", m_home.path().c_str());
        qputenv("SHELL", "/bin/bash");
    }
    ~FromTheDesktop() override
    {
        qputenv("HOME", m_ownHome);
        qputenv("SHELL", m_ownShell);
    }

    TempFolder m_home;
    QByteArray m_ownHome = qgetenv("HOME");
    QByteArray m_ownShell = qgetenv("SHELL");
};

TEST_F(FromTheDesktop, ToolsThatOnlyTheProfilePutsOnPathRunInside)
{
    m_home.write(".profile", "PATH=$HOME/.local/bin:$PATH\n. ~/.bashrc\n");
    m_home.write(".bashrc", "case $- in *i*) ;; *) return;; esac\nPATH=$HOME/own/node/bin:$PATH\n");
    m_home.write(".local/bin/my-agent", "#!/usr/bin/env my-node\n", 0755);
    m_home.write("own/node/bin/my-node", "#!/bin/sh\necho \"node runs ${1##*/}\"\nread -r line\n", 0755);
    ASSERT_THAT(qgetenv("PATH").toStdString(), Not(HasSubstr(m_home.path())));

    openWindow({.folder = projectPath()});
    ASSERT_TRUE(windowSays("This project has no sandboxes."));
    click(window(), "New sandbox");
    auto& form = dialog("New sandbox");
    fill(form, "Command", "my-agent");
    click(form, "Start");
    waitForDialogToClose();
    EXPECT_TRUE(terminalShows("node runs my-agent"));
}

} // namespace
} // namespace paddock::test
