#include "tests/isolation/service/helper_client.h"

#include "core/base/sys/files.h"
#include "core/base/sys/sockets.h"
#include "tests/support/world/expect.h"

#include <random>
#include <unistd.h>

namespace paddock::test {

using testing::HasSubstr;
using wire::Kind;

/// Bad requests, to the system service in a run as root and to the rootless helper otherwise.
class Requests : public testing::Test {
protected:
    static std::unique_ptr<HelperClient> connectHelper()
    {
        auto client =
            runsAsRoot() ? std::make_unique<HelperClient>(User{4301, {}}) : std::make_unique<HelperClient>();
        must(client->greet());
        return client;
    }

    template <typename T>
    static std::string encoded(const T& value)
    {
        std::string bytes;
        codec::put(bytes, value);
        return bytes;
    }
    static std::string header(std::size_t size, Kind kind, std::uint16_t fds)
    {
        return encoded(static_cast<std::uint32_t>(size)) + encoded(kind) + encoded(fds);
    }
    static std::string framed(Kind kind, const std::string& payload, std::uint16_t fds = 1)
    {
        return header(payload.size(), kind, fds) + payload;
    }

    void sendRaw(HelperClient& client, const std::string& bytes, std::size_t fds = 1) const
    {
        must(sys::sendWithFds(client.channel.fd(), bytes, std::vector(fds, folder.get())));
    }
    /// Why a new helper refuses these bytes. It must then end by itself, and not by a signal.
    std::string refusalOf(const std::string& bytes, std::size_t fds = 1) const
    {
        const auto client = connectHelper();
        sendRaw(*client, bytes, fds);
        std::string why = errorOf(client->receive()).message();
        EXPECT_LE(client->helper.wait(60000).value_or(255), 1);
        return why;
    }

    void SetUp() override
    {
        files.write("file", "content\n");
        must(check(::chmod(files.path().c_str(), 0755), "opening", files.path()));
        folder = must(sys::openFolder(files.path()));
    }

    TempFolder files;
    sys::UniqueFd folder;
    const std::string openFile = encoded(wire::OpenLocked{"file", O_RDONLY});
};

TEST_F(Requests, AGoodOneIsAnsweredEvenByteByByte)
{
    const auto client = connectHelper();
    std::size_t fds = 1;
    for (const char byte : framed(Kind::OpenLocked, openFile))
        sendRaw(*client, std::string(1, byte), std::exchange(fds, 0));
    EXPECT_EQ(must(sys::readAll(must(client->receive()).fds.at(0).get(), 100)), "content\n");
}

TEST_F(Requests, MalformedOnesAreRefused)
{
    const std::string hugeList = encoded(std::uint32_t{0xffffffff});
    const std::string withNul = encoded(wire::OpenLocked{std::string("file\0x", 6), O_RDONLY});
    for (const auto& payload : {std::string(), openFile.substr(1), openFile + "x", withNul, hugeList})
        for (const Kind kind : {Kind::OpenLocked, Kind::Launch})
            EXPECT_EQ(refusalOf(framed(kind, payload)), "malformed message");
}

TEST_F(Requests, AnOversizedOneIsRefusedOnItsHeader)
{
    for (const std::size_t size : {std::size_t{wire::helperMessageLimit} + 1, std::size_t{0xffffffff}})
        EXPECT_THAT(refusalOf(header(size, Kind::Launch, 1)), HasSubstr("message larger than"));

    wire::Mount padded{wire::Mount::Type::Folder, "/a"};
    padded.options.resize(wire::helperMessageLimit - 4096, 'x');
    EXPECT_TRUE(connectHelper()->launch({padded}));
}

TEST_F(Requests, DescriptorsMustBeThoseThatTheRequestTakes)
{
    EXPECT_THAT(refusalOf(framed(Kind::OpenLocked, openFile, 1), 0),
                HasSubstr("wrong number of descriptors"));
    EXPECT_THAT(refusalOf(framed(Kind::OpenLocked, openFile, 1), 16),
                HasSubstr("wrong number of descriptors"));
    EXPECT_THAT(refusalOf(framed(Kind::OpenLocked, openFile, 2), 2), HasSubstr("out of order"));
    EXPECT_THAT(refusalOf(framed(Kind::Launch, encoded(wire::Launch{}), 0), 0),
                HasSubstr("wrong descriptors"));
    const wire::Launch inCgroup{.cgroup = wire::CgroupEntry::FolderV2};
    EXPECT_THAT(refusalOf(framed(Kind::Launch, encoded(inCgroup))), HasSubstr("wrong descriptors"));
}

TEST_F(Requests, KindsThatAreNotRequestsAreRefused)
{
    for (const Kind kind : {Kind::Hello, Kind::Started, Kind::Found, Kind::Spawn, Kind{0}, Kind{0xffff}})
        EXPECT_EQ(refusalOf(framed(kind, openFile)), "message out of order");
}

TEST_F(Requests, OnlyALaunchFollowsAPreparation)
{
    const std::string prepare = framed(Kind::Prepare, "");
    EXPECT_EQ(refusalOf(prepare + framed(Kind::OpenLocked, openFile, 0)), "message out of order");
    EXPECT_EQ(refusalOf(prepare + framed(Kind::Prepare, "", 0)), "message out of order");
    EXPECT_THAT(refusalOf(prepare + framed(Kind::Launch, encoded(wire::Launch{}), 0)),
                HasSubstr("wrong descriptors"));
}

TEST_F(Requests, ALockedFileIsOnlyReadAndOnlyByItsName)
{
    for (const wire::OpenLocked& request : {wire::OpenLocked{"file", O_WRONLY},
                                            {"file", O_TRUNC},
                                            {"new", O_CREAT},
                                            {files.path("file"), O_RDONLY}})
        EXPECT_THAT(refusalOf(framed(Kind::OpenLocked, encoded(request))), HasSubstr("for reading"));
    EXPECT_THAT(refusalOf(framed(Kind::ReadAttribute, encoded(wire::ReadAttribute{"security.capability"}))),
                HasSubstr("only an overlay's"));
    EXPECT_EQ(errorOf(connectHelper()->ask(wire::OpenLocked{"..", O_PATH}, {folder.get()})).errnum(), EXDEV);
    EXPECT_EQ(files.read("file"), "content\n");
    EXPECT_FALSE(files.has("new"));
}

TEST_F(Requests, AMountStaysInsideTheNewRoot)
{
    using enum wire::Mount::Type;
    for (const char* target : {"", "/", "relative", "/../outside", "/a/../../outside", "/a//b"})
        EXPECT_THAT(errorOf(connectHelper()->launch({{Folder, target}})).message(),
                    HasSubstr("plain absolute path"));
    EXPECT_THAT(errorOf(connectHelper()->launch({{BindReadOnly, "/m"}})).message(),
                HasSubstr("number of sources"));
    EXPECT_THAT(errorOf(connectHelper()->launch({{wire::Mount::Type{200}, "/m"}})).message(),
                HasSubstr("malformed message"));
    EXPECT_TRUE(connectHelper()->launch({{Folder, "/a/b"}}));
}

TEST_F(Requests, OneAfterTheLaunchEndsTheSandbox)
{
    for (const auto& bytes :
         {framed(Kind::Launch, encoded(wire::Launch{})), framed(Kind::OpenLocked, openFile)}) {
        const auto client = connectHelper();
        must(client->launch({}));
        EXPECT_EQ(client->run("echo running"), "running\n");
        sendRaw(*client, bytes);
        EXPECT_EQ(errorOf(client->receive()).message(), "message out of order");
        EXPECT_TRUE(client->sandboxEnds());
    }
}

TEST_F(Requests, HangingUpEndsTheSandbox)
{
    const auto client = connectHelper();
    must(client->launch({}));
    EXPECT_EQ(client->run("echo running"), "running\n");
    client->channel.close();
    EXPECT_TRUE(client->sandboxEnds());
    EXPECT_EQ(client->helper.wait(60000), 0);
}

TEST_F(Requests, ADamagedLaunchIsRefusedWithoutACrash)
{
    // With no /proc among its mounts, this cannot start however it is damaged.
    using enum wire::Mount::Type;
    const std::string good =
        encoded(wire::Launch{.mounts = {{Folder, "/a"}, {Link, "/b", {"a"}}, {Memory, "/c"}}});
    std::mt19937 random(7);
    for (int round = 0; round < 60; ++round) {
        std::string bytes = good;
        bytes[random() % bytes.size()] = static_cast<char>(random());
        EXPECT_NE(refusalOf(framed(Kind::Launch, bytes)), "the connection was closed") << round;
    }
}

} // namespace paddock::test
