#include "core/base/sys/files.h"
#include "core/files/tree/tree.h"
#include "core/files/workspace/project.h"
#include "tests/support/overlay/project_fixture.h"

#include <future>

namespace paddock::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Base : public ProjectFixture {
protected:
    /// Until the clock ticks, a file that was just written cannot be trusted to be unchanged.
    static void letTheClockTick()
    {
        const auto now = tree::fileClock();
        ASSERT_TRUE(eventually([&] { return tree::fileClock() > now + 10'000'000; }));
    }

    std::string layersOnDisk() const { return shell(top.path(), "find state/bases -name tree | wc -l"); }
};

TEST_F(Base, TheProjectIsTheTopLevelElseTheFolder)
{
    const auto home = top.path();
    onHost("mkdir -p a/b; ln -s project/a ../link");
    shell(home, "git init -q");
    EXPECT_EQ(must(workspace::findProject(top.path("link/b"), home)), project + "/a/b");
    commitAll();
    EXPECT_EQ(must(workspace::findProject(top.path("link/b"), home)), project);

    EXPECT_THAT(errorOf(workspace::findProject(home, home)).message(), HasSubstr("is your home"));
    EXPECT_THAT(errorOf(workspace::findProject(home, project)).message(), HasSubstr("holds your home"));
    EXPECT_EQ(errorOf(workspace::findProject("/", home)).code(), Error::Code::Invalid);
    EXPECT_EQ(errorOf(workspace::findProject(project + "/gone", home)).code(), Error::Code::NotFound);
}

TEST_F(Base, KeepsModesTimesLinksAndHolesAndHoldsStill)
{
    onHost("mkdir -p a/empty ro; echo 1 > a/x; chmod 750 a/x; ln -s nowhere l; echo r > ro/f; chmod 555 ro;"
           "truncate -s 5M sparse; echo end >> sparse; touch -d 2001-02-03 a/x a");
    const auto listing = listTree + "stat -c '%n %y' a a/x sparse";
    const auto before = onHost(listing);
    const auto frozen = freeze();
    onHost("echo 2 >> a/x; echo new > n; rm l");
    EXPECT_EQ(shellInside(frozen, listing), before);
    EXPECT_LT(must(sys::statAt(AT_FDCWD, frozen.lower[0] + "/sparse")).st_blocks, 100);
}

TEST_F(Base, LaterStartsShareTheFullLayerUnderOneDelta)
{
    onHost("mkdir -p d/e gone/deep; for f in same edit rm file d/e/x gone/deep/y; do echo $f > $f; done");
    letTheClockTick();
    const auto first = freeze();
    EXPECT_EQ(freeze().lower, first.lower);

    for (const char* change :
         {"echo EDIT > edit; rm -r rm gone", "rm file; mkdir file; echo z > file/z; chmod 700 d",
          "rm -r d/e; echo f > d/e; mkdir gone; echo rm > rm"}) {
        onHost(change);
        const auto next = freeze();
        EXPECT_THAT(next.lower, ElementsAre(testing::_, first.lower[0]));
        EXPECT_FALSE(sys::exists(next.lower[0] + "/same"));
        EXPECT_EQ(shellInside(next, listTree), onHost(listTree)) << change;
    }
    EXPECT_EQ(shellInside(first, "cat edit"), "edit\n");
}

TEST_F(Base, SeesAnEditThatKeepsSizeAndTime)
{
    for (int round = 0; round < 30; ++round) {
        const auto content = std::to_string(round % 10);
        top.write("project/f", content);
        auto base = must(tree::Tree::ofLayers(freeze().lower, nullptr));
        EXPECT_EQ(base.readIfFile("f"), content);
    }
    letTheClockTick();
    freeze();
    onHost("cp -p f ../old; printf x > f; touch -r ../old f");
    EXPECT_EQ(shellInside(freeze(), "cat f"), "x");
}

TEST_F(Base, ManyChangesMakeANewFullLayer)
{
    onHost("echo 1 > kept");
    const auto first = freeze();
    onHost("mkdir many; cd many; seq 1100 | xargs touch");
    const auto second = freeze();
    EXPECT_THAT(second.lower, ElementsAre(testing::Ne(first.lower[0])));
    must(store.remove(first.id));
    EXPECT_EQ(layersOnDisk(), "1\n");
    EXPECT_EQ(shellInside(second, listTree), onHost(listTree));
}

TEST_F(Base, LeavesOutWhatCannotBeCopiedAndSaysSo)
{
    onHost("mkfifo pipe; echo 1 > open; echo 2 > shut; mkdir dark; chmod 0 shut dark");
    const auto frozen = freeze();
    if (::getuid() == 0) {
        EXPECT_EQ(shellInside(frozen, "ls"), "dark\nopen\nshut\n");
        return;
    }
    EXPECT_EQ(shellInside(frozen, "ls"), "dark\nopen\n");
    EXPECT_THAT(frozen.notices, ElementsAre(HasSubstr("dark, shut")));
}

TEST_F(Base, RemovalFreesWhatNobodyUses)
{
    onHost("echo 1 > a");
    const auto first = freeze();
    onHost("echo 22 > a");
    const auto second = freeze();
    onHost("echo 333 > a");
    const auto third = freeze();
    shellInside(second, "mkdir -p x/y; touch x/y/z; chmod 0 x/y x");
    EXPECT_EQ(layersOnDisk(), "3\n");
    must(store.remove(second.id));
    must(store.remove(third.id));
    must(store.dropCaches(project));
    EXPECT_EQ(layersOnDisk(), "2\n");
    EXPECT_EQ(shellInside(first, "cat a"), "1\n");
    must(store.remove(first.id));
    EXPECT_EQ(layersOnDisk(), "2\n");
    must(store.dropCaches());
    EXPECT_EQ(shell(top.path("state"), "find . -mindepth 2"), "");
    EXPECT_EQ(errorOf(store.open(first.id)).code(), Error::Code::NotFound);
}

TEST_F(Base, TheNextDaemonKeepsWhatIsListedAndClearsTheRest)
{
    onHost("echo 1 > a; echo s > .env");
    const auto kept = freeze();
    onHost("echo 22 > a");
    const auto dropped = freeze();
    onHost("echo 333 > a");
    freeze();
    shell(sys::parentPath(sys::parentPath(kept.lower[0])), "mkdir -p half/tree");

    workspace::Workspaces next(top.path("state"));
    must(next.recover({kept.id}));
    EXPECT_EQ(layersOnDisk(), "2\n");
    EXPECT_FALSE(sys::exists(dropped.folder));
    const auto opened = must(next.open(kept.id));
    EXPECT_EQ(opened.notices, kept.notices);
    EXPECT_EQ(shellInside(opened, "ls -A; cat a"), "a\n1\n");
}

TEST_F(Base, ACacheThatLostItsContentInAPowerCutIsNotUsed)
{
    onHost("echo whole > a");
    letTheClockTick();
    const auto first = freeze();
    must(store.remove(first.id));
    shell(first.lower[0], ": > a; sed -i \"1s/$(cat /proc/sys/kernel/random/boot_id)/earlier/\" ../manifest");
    workspace::Workspaces next(top.path("state"));
    EXPECT_EQ(shellInside(must(next.create("again", project)), "cat a"), "whole\n");
}

TEST_F(Base, HasEveryObjectThoughGitRepacksDuringTheStart)
{
    onHost("echo 1 > a");
    commitAll();
    // Git is first asked once the loose objects have been listed, and before they are linked.
    top.write("bin/git",
              "#!/bin/sh\nPATH=/usr/bin:/bin\nmkdir " + top.path("repacked") +
                  " 2>/dev/null && env -i git -C " + project + " repack -adq\nexec git \"$@\"\n",
              0755);
    const auto frozen = freeze({.environment = {{"PATH", top.path("bin")}}});
    EXPECT_EQ(onHost("git count-objects"), "0 objects, 0 kilobytes\n");
    EXPECT_EQ(shellInside(frozen, "git fsck && git show HEAD:a"), "1\n");
}

TEST_F(Base, ASmallFileHoldsStillEvenInAFolderThatIsTooLargeToCopy)
{
    onHost(
        "echo data > .gitignore; mkdir data; echo before > data/settings.json; truncate -s 1100M data/z.png");
    commitAll();
    const auto frozen = freeze();
    onHost("echo after >> data/settings.json");
    EXPECT_EQ(shellInside(frozen, "cat data/settings.json; stat -c %s data/z.png"), "before\n1153433600\n");
}

TEST_F(Base, AFailedStartLeavesNothing)
{
    EXPECT_FALSE(store.create("x", project + "/missing"));
    EXPECT_EQ(errorOf(store.create("../x", project)).code(), Error::Code::Invalid);
    EXPECT_EQ(shell(top.path("state"), "find . -mindepth 2"), "");
    must(store.create("x", project));
    EXPECT_EQ(errorOf(store.create("x", project)).code(), Error::Code::Exists);
}

TEST_F(Base, ACancelledStartLeavesNothing)
{
    onHost("seq 300 | xargs touch");
    const auto stop = [](const workspace::Progress&) { return false; };
    EXPECT_EQ(errorOf(store.create("x", project, {}, stop)).code(), Error::Code::Cancelled);
    EXPECT_EQ(shell(top.path("state"), "find . -mindepth 2"), "");
}

TEST_F(Base, StartsAtOnceShareOneCopy)
{
    onHost("seq 200 | xargs touch");
    letTheClockTick();
    std::vector<std::future<workspace::Workspace>> starts;
    for (const char* id : {"a", "b", "c", "d"})
        starts.push_back(
            std::async(std::launch::async, [this, id] { return must(store.create(id, project)); }));
    for (auto& start : starts)
        EXPECT_EQ(start.get().lower.size(), 1U);
    EXPECT_EQ(layersOnDisk(), "1\n");
}

TEST_F(Base, PaddocksOwnFolderInsideTheProjectIsLeftOut)
{
    onHost("echo 1 > a; mkdir config; echo token > config/t");
    workspace::Workspaces inner(project + "/state");
    EXPECT_EQ(shellInside(must(inner.create("x", project, {.leaveOut = {project + "/config"}})), "ls"),
              "a\n");
    EXPECT_EQ(shellInside(freeze({.mode = workspace::Mode::Empty}), "ls -A"), "");
}

} // namespace
} // namespace paddock::test
