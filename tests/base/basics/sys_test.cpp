#include "core/base/sys/files.h"
#include "core/base/sys/places.h"
#include "core/base/sys/sockets.h"
#include "tests/support/world/expect.h"
#include "tests/support/world/temp_folder.h"

#include <unistd.h>

namespace paddock::test {

TEST(World, TestsRunAsAnOrdinaryUser)
{
    EXPECT_NE(::getuid(), 0U);
    EXPECT_THAT(must(sys::readFile("/proc/self/status")), testing::HasSubstr("CapEff:\t0000000000000000"));
}

TEST(Files, RemoveTreeTakesLockedAndDeepFoldersAndFollowsNoLink)
{
    const TempFolder folder;
    folder.write("outside/keep", "x");
    folder.write("tree/locked/file", "x");
    ASSERT_EQ(::symlink(folder.path("outside").c_str(), folder.path("tree/link").c_str()), 0);
    ASSERT_EQ(::chmod(folder.path("tree/locked").c_str(), 0), 0);
    auto dir = must(sys::openFolder(folder.path("tree")));
    for (int depth = 0; depth < 3000; ++depth) {
        ASSERT_EQ(::mkdirat(dir.get(), "deep", 0755), 0);
        dir = must(sys::openBeneath(dir.get(), "deep", O_RDONLY));
    }
    must(sys::removeTree(folder.path("tree")));
    EXPECT_FALSE(folder.has("tree"));
    EXPECT_TRUE(folder.has("outside/keep"));
}

TEST(Files, IsWithinComparesWholeComponents)
{
    EXPECT_TRUE(sys::isWithin("/a/b", "/a"));
    EXPECT_TRUE(sys::isWithin("/a", "/"));
    EXPECT_FALSE(sys::isWithin("/ab", "/a"));
}

TEST(Sockets, PathsMayBeLongerThanAnAddress)
{
    const TempFolder folder;
    const auto path = folder.mkdir(std::string(200, 'x')) + "/api.sock";
    const auto listener = must(sys::listenUnix(path));
    EXPECT_EQ(must(sys::peerCredentials(must(sys::connectUnix(path)).get())).uid, ::getuid());
}

TEST(Process, CaptureGivesOutputAndStatusAndHasATimeLimit)
{
    const auto done = must(
        sys::capture({.argv = {"/bin/sh", "-c", "echo $A; exit 3"}, .environment = {{"A", "b"}}}, 30000));
    EXPECT_EQ(done.output, "b\n");
    EXPECT_EQ(done.status, 3);
    EXPECT_EQ(errorOf(sys::capture({.argv = {"/bin/sleep", "100"}}, 20)).code(), Error::Code::Limit);
}

TEST(Places, FollowXdgUnlessPaddockHomeIsSet)
{
    EXPECT_EQ(must(sys::Places::from({{"HOME", "/h"}})).state, "/h/.local/state/paddock");
    EXPECT_EQ(must(sys::Places::from({{"HOME", "/h"}, {"XDG_CONFIG_HOME", "/c"}})).config, "/c/paddock");
    EXPECT_EQ(must(sys::Places::from({{"HOME", "/h"}, {"PADDOCK_HOME", "/p"}})).state, "/p/state");
    EXPECT_EQ(errorOf(sys::Places::from({})).code(), Error::Code::Invalid);
}

} // namespace paddock::test
