#include "tests/isolation/service/helper_client.h"

#include "core/base/sys/files.h"
#include "core/base/sys/sockets.h"
#include "tests/support/world/expect.h"

#include <linux/nsfs.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/xattr.h>
#include <unistd.h>

namespace paddock::test {

using testing::HasSubstr;

/// The system service never gives a user what they did not have. Bob's own request is each control.
class TwoUsers : public testing::TestWithParam<bool> {
protected:
    using enum wire::Mount::Type;
    static constexpr gid_t team = 4300;

    TwoUsers() { must(check(::chmod(files.path().c_str(), 0755), "opening", files.path())); }

    static std::string give(const std::string& path, uid_t owner, gid_t group, mode_t mode)
    {
        must(check(::chown(path.c_str(), owner, group), "handing over", path));
        must(check(::chmod(path.c_str(), mode), "protecting", path));
        return path;
    }
    std::string folderOf(const User& user, const std::string& name, mode_t mode) const
    {
        return give(files.mkdir(name), user.id, user.id, mode);
    }
    std::string secretOf(const User& user, const std::string& name, mode_t mode) const
    {
        return give(files.write(name, "secret\n"), user.id, user.id, mode);
    }

    /// What the script prints, or why the sandbox did not start.
    static std::string attempt(const User& user, const wire::Mount& mount, const std::string& script)
    {
        HelperClient client(user);
        must(client.greet());
        const auto launched = client.launch({mount});
        return launched ? client.run(script) : launched.error().message();
    }

    template <typename Request>
    static Result<wire::Message> askAs(const User& user, const Request& request, const std::string& path)
    {
        HelperClient client(user);
        must(client.greet());
        const auto file = must(sys::openAt(AT_FDCWD, path, O_PATH));
        return client.ask(request, {file.get()});
    }

    const User alice{4301, {}};
    const User bob{4302, {team}};
    TempFolder files;
};

GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(TwoUsers);
INSTANTIATE_TEST_SUITE_P(Service, TwoUsers, testing::ValuesIn(std::vector<bool>(runsAsRoot() ? 1 : 0)));

TEST_P(TwoUsers, TheHelperIsTheCallerBeforeItReadsAnything)
{
    HelperClient client(bob, [] {
        const rlimit few{300, 400};
        ::setrlimit(RLIMIT_NOFILE, &few);
    });
    must(client.greet());
    const std::string process = "/proc/" + std::to_string(client.helper.pid());
    const std::string status = must(sys::readFile(process + "/status"));
    EXPECT_THAT(status, HasSubstr("Uid:\t4302\t4302\t4302\t4302\n"));
    EXPECT_THAT(status, HasSubstr("Gid:\t4302\t4302\t4302\t4302\n"));
    EXPECT_THAT(status, HasSubstr("Groups:\t4300 \n"));
    EXPECT_EQ(must(sys::readLinkAt(AT_FDCWD, process + "/fd/2")), "/dev/null");

    uid_t owner = 0;
    const auto userNamespace = must(sys::openAt(AT_FDCWD, process + "/ns/user", O_RDONLY));
    must(check(::ioctl(userNamespace.get(), NS_GET_OWNER_UID, &owner), "asking for the owner"));
    EXPECT_EQ(owner, bob.id);

    must(client.launch({}));
    EXPECT_EQ(client.run("id -u; ulimit -Hn; grep CapPrm /proc/self/status"),
              "4302\n400\nCapPrm:\t0000000000000000\n");
}

TEST_P(TwoUsers, ASourceBehindAClosedFolderIsRefused)
{
    folderOf(bob, "home", 0700);
    const std::string inner = folderOf(bob, "home/inner", 0755);
    secretOf(bob, "home/inner/file", 0644);
    const std::string empty = files.mkdir("empty");
    for (const wire::Mount& mount : {wire::Mount{BindReadOnly, "/m", {inner}},
                                     {BindWritable, "/m", {inner}},
                                     {Device, "/m", {inner}},
                                     {Overlay, "/m", {inner, empty}}}) {
        EXPECT_THAT(attempt(alice, mount, "cat /m/file"), HasSubstr(inner + ": Permission denied"));
        EXPECT_EQ(attempt(bob, mount, "cat /m/file"), "secret\n");
    }
}

TEST_P(TwoUsers, ALiveMountHasOnlyTheCallersRightsAndFollowsNoLink)
{
    folderOf(bob, "home", 0700);
    const std::string inner = folderOf(bob, "home/inner", 0755);
    secretOf(bob, "home/inner/file", 0644);
    must(check(::symlink("home", files.path("link").c_str()), "linking"));
    const auto change = [](HelperClient& client, const auto& request, std::vector<int> fds) {
        auto sockets = must(sys::makeSocketPair());
        fds.insert(fds.begin(), sockets.second.get());
        must(client.channel.send(request, fds));
        return must(wire::Channel(std::move(sockets.first), wire::replyLimit).receive(60000));
    };
    const auto attach = [&](HelperClient& client, const std::string& source) {
        const wire::Mount step{Overlay, wire::Attach::stagedPath, {wire::Attach::emptyFolder, source}};
        return change(client, wire::Attach{{step}, "/new/m"}, {});
    };
    HelperClient stranger(alice);
    HelperClient owner(bob);
    for (HelperClient* client : {&stranger, &owner}) {
        must(client->greet());
        must(client->launch({}));
    }
    EXPECT_EQ(must(attach(stranger, inner).as<wire::Failed>()).errnum, EACCES);
    EXPECT_EQ(must(attach(owner, files.path("link/inner")).as<wire::Failed>()).errnum, ELOOP);
    const auto attached = attach(owner, inner);
    EXPECT_EQ(owner.run("cat /new/m/file"), "secret\n");
    EXPECT_EQ(change(owner, wire::Detach{}, {attached.fds.at(0).get()}).kind, wire::Kind::Found);
    EXPECT_EQ(owner.run("ls /new/m"), "");
}

TEST_P(TwoUsers, AMountKeepsTheModesOfWhatIsInIt)
{
    const std::string home = folderOf(bob, "home", 0755);
    secretOf(bob, "home/file", 0600);
    for (const wire::Mount& mount :
         {wire::Mount{BindWritable, "/m", {home}}, {Overlay, "/m", {home, files.mkdir("empty")}}}) {
        EXPECT_EQ(attempt(alice, mount, "cat /m/file"), "cat: /m/file: Permission denied\n");
        EXPECT_EQ(attempt(bob, mount, "cat /m/file"), "secret\n");
    }
}

TEST_P(TwoUsers, OnlyTheCallersGroupsCount)
{
    give(files.write("team", "team\n"), 0, team, 0040);
    give(files.write("root", "root\n"), 0, 0, 0660);
    const wire::Mount mount{BindReadOnly, "/m", {files.path()}};
    EXPECT_EQ(attempt(alice, mount, "cat /m/team"), "cat: /m/team: Permission denied\n");
    EXPECT_EQ(attempt(bob, mount, "cat /m/team /m/root"), "team\ncat: /m/root: Permission denied\n");
}

TEST_P(TwoUsers, NothingIsWrittenIntoAnotherUsersFolder)
{
    const std::string home = folderOf(bob, "home", 0755);
    const std::string before = describeTree(home);
    const wire::Mount bind{BindWritable, "/m", {home}};
    EXPECT_THAT(attempt(alice, bind, "touch /m/new"), HasSubstr("Permission denied"));

    // The helper makes the targets of later mounts itself, with its capabilities.
    HelperClient client(alice);
    must(client.greet());
    EXPECT_EQ(errorOf(client.launch({bind, {Folder, "/m/made"}})).errnum(), EACCES);
    EXPECT_EQ(describeTree(home), before);

    HelperClient owner(bob);
    must(owner.greet());
    must(owner.launch({bind, {Folder, "/m/made"}}));
    EXPECT_EQ(owner.run("touch /m/new && ls /m"), "made\nnew\n");
}

TEST_P(TwoUsers, AnotherUsersFolderIsNoUpperLayer)
{
    const std::string lower = folderOf(alice, "lower", 0755);
    const std::string upper = folderOf(bob, "upper", 0755);
    const std::string work = folderOf(bob, "work", 0755);
    for (const auto& scratch : {work, folderOf(alice, "own-work", 0755)}) {
        EXPECT_THAT(attempt(alice, {Overlay, "/m", {lower}, upper, scratch}, "touch /m/new"),
                    testing::AnyOf(HasSubstr("Permission denied"), HasSubstr("Read-only file system")));
        EXPECT_FALSE(files.has("upper/new"));
        EXPECT_FALSE(files.has("work/work"));
    }
    EXPECT_EQ(attempt(bob, {Overlay, "/m", {lower}, upper, work}, "touch /m/new"), "");
    EXPECT_TRUE(files.has("upper/new"));
}

TEST_P(TwoUsers, OnlyTheOwnerOpensALockedFile)
{
    secretOf(bob, "locked", 0);
    const wire::OpenLocked request{"locked", O_RDONLY};
    EXPECT_EQ(errorOf(askAs(alice, request, files.path())).errnum(), EACCES);
    const auto found = must(askAs(bob, request, files.path()));
    EXPECT_EQ(must(sys::readAll(found.fds.at(0).get(), 100)), "secret\n");
}

TEST_P(TwoUsers, ADescriptorOfAClosedFolderOpensNothingInIt)
{
    const std::string home = folderOf(bob, "home", 0700);
    secretOf(bob, "home/file", 0644);
    const wire::OpenLocked request{"file", O_RDONLY};
    EXPECT_EQ(errorOf(askAs(alice, request, home)).errnum(), EACCES);
    EXPECT_EQ(must(askAs(bob, request, home)).fds.size(), 1U);
}

TEST_P(TwoUsers, OnlyTheOwnerReadsALockedAttribute)
{
    const std::string locked = folderOf(bob, "locked", 0);
    const wire::ReadAttribute request{"user.overlay.opaque"};
    must(check(::setxattr(locked.c_str(), request.name.c_str(), "y", 1, 0), "marking", locked));
    EXPECT_EQ(errorOf(askAs(alice, request, locked)).errnum(), EACCES);
    EXPECT_THAT(must(must(askAs(bob, request, locked)).as<wire::Found>()).value, testing::ElementsAre('y'));
}

TEST_P(TwoUsers, ACallerWhoSeesOtherFilesIsRefused)
{
    EXPECT_THAT(errorOf(HelperClient(alice, [] { ::unshare(CLONE_NEWNS); }).greet()).message(),
                HasSubstr("container"));
    EXPECT_THAT(errorOf(HelperClient(alice, [] { ignore(check(::chroot("."), "")); }).greet()).message(),
                HasSubstr("chroot"));
    EXPECT_TRUE(HelperClient(alice).greet());
}

TEST_P(TwoUsers, RootIsRefused)
{
    EXPECT_THAT(errorOf(HelperClient(User{}).greet()).message(), HasSubstr("ordinary users"));
    EXPECT_TRUE(HelperClient(alice).greet());
}

} // namespace paddock::test
