#pragma once

#include "core/files/workspace/locked_files.h"
#include "core/files/workspace/workspaces.h"
#include "tests/support/world/expect.h"
#include "tests/support/world/temp_folder.h"

namespace paddock::test {

/// Runs a shell script in a folder and returns what it prints. A failing command throws.
std::string shell(const std::string& folder, const std::string& script);

/// The same on a workspace's real overlay, mounted at its project's path in a user namespace.
std::string shellInside(const workspace::Workspace& workspace, const std::string& script);

/// For a child process: a user and a mount namespace, with the same ids.
void enterUserNamespace();
void dropCapabilities();

/// Opens locked files as the helper does, with the capabilities of a user namespace.
std::shared_ptr<workspace::LockedFiles> lockedFiles();

/// A project folder and a store of workspaces, with no daemon.
class ProjectFixture : public testing::Test {
protected:
    std::string onHost(const std::string& script) const { return shell(project, script); }
    /// Makes the project a repository, and commits what it holds.
    void commitAll() const;
    workspace::Workspace freeze(const workspace::Options& options = {});

    TempFolder top;
    const std::string project = top.mkdir("project");
    workspace::Workspaces store{top.path("state")};

private:
    int m_made = 0;
};

/// A script that lists every name, type, mode and content outside ".git".
extern const std::string listTree;

} // namespace paddock::test
