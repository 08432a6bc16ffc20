#include "core/base/sys/files.h"
#include "core/files/git/folders.h"
#include "core/files/tree/stamp.h"
#include "tests/support/world/expect.h"
#include "tests/support/world/temp_folder.h"

#include <map>

namespace paddock::test {

TEST(Writers, AreKnownOnlyWhereTheKernelSays)
{
    TempFolder folder;
    folder.write("file", "x");
    const auto reading = must(sys::openAt(AT_FDCWD, folder.path("file"), O_RDONLY));
    EXPECT_EQ(tree::writersOf(reading.get()), tree::Writers::None);
    // This would fail if the lease had stayed.
    const auto writing = must(sys::openAt(AT_FDCWD, folder.path("file"), O_WRONLY | O_NONBLOCK));
    EXPECT_EQ(tree::writersOf(reading.get()), tree::Writers::Some);
    const auto noLeases = must(sys::openAt(AT_FDCWD, "/dev/null", O_RDONLY));
    EXPECT_EQ(tree::writersOf(noLeases.get()), tree::Writers::Unknown);
}

TEST(Stamps, KeepTheFormThatReviewsHaveStored)
{
    EXPECT_EQ(tree::stampOf({.size = 2, .inode = 1, .mtime = 3, .ctime = 4}), "1:2:3:4");
}

TEST(GitFolders, AreFoundAlikeOnDiskAndInATree)
{
    const std::map<std::string, std::string> files{
        {"main/.git/HEAD", "x"},
        {"main/.git/worktrees/w/HEAD", "x"},
        {"main/.git/worktrees/w/commondir", "../..\n"},
        {"linked/.git", "gitdir: ../main/.git/worktrees/w/\n"},
        {"away/.git", "gitdir: ../../elsewhere\n"},
        {"plain/file", "x"},
    };
    TempFolder folder;
    for (const auto& [path, content] : files)
        folder.write("project/" + path, content);
    folder.write("elsewhere/HEAD", "x");
    const std::string project = must(sys::realPath(folder.path("project")));
    const auto onDisk = [&](const std::string& top) {
        const auto found = git::foldersOnDisk(project + '/' + top);
        return found ? found->own + ' ' + found->common : "none";
    };
    const auto inTree = [&](const std::string& top) {
        const auto found = git::foldersInProject(project, top, [&](const std::string& path) {
            return files.contains(path) ? files.at(path) : "";
        });
        return found.own.empty() ? "none" : project + '/' + found.own + ' ' + project + '/' + found.common;
    };
    const std::string common = project + "/main/.git";
    EXPECT_EQ(onDisk("main"), common + ' ' + common);
    EXPECT_EQ(onDisk("linked"), common + "/worktrees/w " + common);
    EXPECT_EQ(onDisk("plain"), "none");
    for (const char* top : {"main", "linked", "plain"})
        EXPECT_EQ(inTree(top), onDisk(top));
    EXPECT_THAT(onDisk("away"), testing::EndsWith("/elsewhere"));
    EXPECT_EQ(inTree("away"), "none");

    ASSERT_EQ(::mkfifo((project + "/plain/.git").c_str(), 0600), 0);
    EXPECT_EQ(onDisk("plain"), "none");
}

} // namespace paddock::test
