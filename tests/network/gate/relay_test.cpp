#include "core/base/sys/files.h"
#include "core/network/gate/dialer.h"
#include "tests/network/gate/gated_cell.h"

#include <future>
#include <linux/sockios.h>
#include <poll.h>
#include <sys/ioctl.h>

namespace paddock::test {
namespace {

struct Relay : testing::Test {
    struct Ends {
        sys::UniqueFd inside;
        sys::UniqueFd outside;
    };

    Ends open()
    {
        auto inside = cell.dial("docs.example.test", 80);
        return {std::move(inside), server.accept()};
    }

    /// Sends as much of `bytes` as fits while nobody reads, and returns that part.
    static std::string fill(int socket, std::string_view bytes)
    {
        std::size_t sent = 0;
        while (sent < bytes.size() && sys::waitFor(socket, POLLOUT, 20))
            sent +=
                std::max<ssize_t>(0, ::send(socket, bytes.data() + sent, bytes.size() - sent, MSG_DONTWAIT));
        return std::string(bytes.substr(0, sent));
    }

    Server server{publicAddress, 80};
    GatedCell cell{{.allow = {"docs.example.test"}}};
};

TEST_F(Relay, CarriesLargeStreamsBothWaysAtOnceAndCountsThem)
{
    auto ends = open();
    const auto up = noise(9'000'001, 1);
    const auto down = noise(13'000'003, 2);
    {
        auto sendUp = std::async([&] { sendAll(ends.inside.get(), up); });
        auto sendDown = std::async([&] { sendAll(ends.outside.get(), down); });
        auto arrivedUp = std::async([&] { return receive(ends.outside.get(), up.size()); });
        EXPECT_TRUE(receive(ends.inside.get(), down.size()) == down);
        EXPECT_TRUE(arrivedUp.get() == up);
        sendUp.get();
        sendDown.get();
    }
    ends = {};
    const auto end = cell.disconnects.next();
    EXPECT_EQ(end.sent, up.size());
    EXPECT_EQ(end.received, down.size());
    EXPECT_EQ(end.error, std::nullopt);
}

TEST_F(Relay, EitherSideMayHalfCloseFirst)
{
    for (const bool insideFirst : {true, false}) {
        const auto ends = open();
        const int first = (insideFirst ? ends.inside : ends.outside).get();
        const int second = (insideFirst ? ends.outside : ends.inside).get();
        sendAll(first, "all");
        ::shutdown(first, SHUT_WR);
        EXPECT_EQ(receive(second, 100), "all");
        sendAll(second, "reply");
        ::shutdown(second, SHUT_WR);
        EXPECT_EQ(receive(first, 5), "reply");
        EXPECT_EQ(howItEnds(first), 0);
        EXPECT_EQ(cell.disconnects.next().error, std::nullopt);
    }
}

TEST_F(Relay, AResetArrivesAsAResetAfterTheServersLastWords)
{
    auto ends = open();
    sendAll(ends.inside.get(), "unread");
    ASSERT_TRUE(sys::waitFor(ends.outside.get(), POLLIN, 30000));
    sendAll(ends.outside.get(), "413");
    ends.outside.reset();
    EXPECT_EQ(receive(ends.inside.get(), 3), "413");
    EXPECT_EQ(howItEnds(ends.inside.get()), ECONNRESET);
    EXPECT_THAT(cell.disconnects.next().error.value(), testing::HasSubstr("reset"));
}

TEST_F(Relay, ASlowReaderGetsAllThatAClosedServerSent)
{
    auto ends = open();
    const auto body = noise(600'000, 3);
    sendAll(ends.outside.get(), body);
    ::shutdown(ends.outside.get(), SHUT_WR);
    ASSERT_TRUE(eventually([&] {
        int queued = -1;
        return ::ioctl(ends.outside.get(), SIOCOUTQ, &queued) == 0 && queued == 0;
    }));
    ends.outside.reset();
    for (int round = 0; round < 2; ++round) {
        sendAll(ends.inside.get(), "window update");
        cell.settle();
    }
    EXPECT_TRUE(receive(ends.inside.get(), body.size()) == body);
    EXPECT_EQ(howItEnds(ends.inside.get()), 0);
}

TEST_F(Relay, UrgentDataDoesNotCutTheStream)
{
    const auto ends = open();
    ASSERT_TRUE(talk(ends.inside, ends.outside));
    sendAll(ends.inside.get(), "a");
    ASSERT_EQ(::send(ends.inside.get(), "b", 1, MSG_OOB), 1);
    sendAll(ends.inside.get(), "c");
    ::shutdown(ends.inside.get(), SHUT_WR);
    EXPECT_EQ(receive(ends.outside.get(), 10), "abc");
}

TEST_F(Relay, StalledReadersPushBackAndStallNobodyElse)
{
    // More of them than there are pipes, so the later ones are carried by copying.
    const auto plenty = noise(48 << 20, 4);
    std::vector<Ends> stalled(6);
    std::vector<std::string> sent;
    for (auto& ends : stalled) {
        ends = open();
        sent.push_back(fill(ends.outside.get(), plenty));
        EXPECT_LT(sent.back().size(), plenty.size());
    }
    const auto lively = open();
    EXPECT_TRUE(talk(lively.inside, lively.outside));
    for (std::size_t i = stalled.size(); i-- > 0;)
        EXPECT_TRUE(receive(stalled[i].inside.get(), sent[i].size()) == sent[i]) << i;
}

TEST_F(Relay, LeavesNoDescriptorBehind)
{
    const auto count = [] {
        return must(sys::listFolder(must(sys::openAt(AT_FDCWD, "/proc/self/fd", O_RDONLY)).get())).size();
    };
    const auto useOnce = [&] {
        {
            const auto ends = open();
            ASSERT_TRUE(talk(ends.inside, ends.outside));
        }
        cell.disconnects.next();
    };
    useOnce();
    const auto before = count();
    for (int round = 0; round < 30; ++round)
        useOnce();
    EXPECT_EQ(count(), before);
}

TEST(Dialer, GoesPastAddressesThatRefuseOrStaySilent)
{
    const Server good("::1");
    // A listener whose queue is full drops new attempts without a word.
    const sys::UniqueFd silent(::socket(AF_INET, SOCK_STREAM, 0));
    const sys::UniqueFd filler(::socket(AF_INET, SOCK_STREAM, 0));
    ASSERT_EQ(bindTo(silent.get(), publicAddress, good.port()), 0);
    ASSERT_EQ(::listen(silent.get(), 0), 0);
    ASSERT_EQ(connectTo(filler.get(), publicAddress, good.port()), 0);

    for (const char* bad : {lanAddress, publicAddress}) {
        gate::asio::io_context io;
        std::string reached;
        std::make_shared<gate::Dialer>(
            io, gate::Addresses{*policy::Address::parse(bad), *policy::Address::parse("::1")}, good.port(),
            [&](Result<gate::Dialer::Connected> result) { reached = must(std::move(result)).address.text(); })
            ->start();
        io.run();
        EXPECT_EQ(reached, "::1") << bad;
    }
}

} // namespace
} // namespace paddock::test
