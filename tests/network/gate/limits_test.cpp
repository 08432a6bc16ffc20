#include "tests/network/gate/gated_cell.h"

#include <future>
#include <sys/resource.h>

namespace paddock::test {
namespace {

TEST(Limits, HeldConnectionsPastTheLimitAreDeniedAndAllowedOnesGoOn)
{
    const Server server(publicAddress, 80);
    GatedCell cell({.allow = {"docs.example.test"}}, {.limits = {.held = 1}});
    const auto first = cell.dial("a.test", 80);
    const auto held = cell.connects.next();
    EXPECT_EQ(howItEnds(cell.dial("b.test", 80).get()), ECONNRESET);
    EXPECT_THAT(cell.connects.next().rule, testing::StartsWith("limit: 1 "));

    const auto allowed = cell.dial("docs.example.test", 80);
    EXPECT_TRUE(talk(allowed, server.accept()));
    cell.connects.next();

    cell.gate->decide(held.hold(), false, "no");
    cell.connects.next();
    const auto again = cell.dial("b.test", 80);
    EXPECT_EQ(cell.connects.next().verdict, policy::Verdict::Hold);
}

TEST(Limits, OpenConnectionsPastTheLimitAreDeniedUntilOneEnds)
{
    const Server server(publicAddress, 80);
    GatedCell cell({.allow = {publicAddress}}, {.limits = {.open = 1}});
    {
        const auto client = cell.dial(publicAddress, 80);
        const auto outside = server.accept();
        EXPECT_EQ(howItEnds(cell.dial(publicAddress, 80).get()), ECONNRESET);
    }
    cell.disconnects.next();
    const auto client = cell.dial(publicAddress, 80);
    EXPECT_TRUE(talk(client, server.accept()));
}

TEST(Limits, OneSandboxCannotTakeAllDescriptors)
{
    rlimit usual{};
    ASSERT_EQ(::getrlimit(RLIMIT_NOFILE, &usual), 0);
    const rlimit tight{32, usual.rlim_max};
    ASSERT_EQ(::setrlimit(RLIMIT_NOFILE, &tight), 0);
    const gate::Gate shared;
    ASSERT_EQ(::setrlimit(RLIMIT_NOFILE, &usual), 0);

    const auto holdsOf = [](GatedCell& cell, std::vector<sys::UniqueFd>& clients) {
        for (int holds = 0;; ++holds) {
            clients.push_back(cell.dial(publicAddress, 80));
            if (cell.connects.next().verdict != policy::Verdict::Hold)
                return holds;
        }
    };
    GatedCell greedy({}, {}, shared);
    GatedCell second({}, {}, shared);
    GatedCell third({}, {}, shared);
    std::vector<sys::UniqueFd> clients;
    EXPECT_EQ(holdsOf(greedy, clients), 4);
    EXPECT_EQ(holdsOf(second, clients), 2);
    greedy.gate.reset();
    EXPECT_EQ(holdsOf(third, clients), 3);
}

TEST(Limits, APausedGateLosesNoConnection)
{
    const Server server(publicAddress, 80);
    GatedCell cell({.allow = {publicAddress}});
    const auto open = cell.dial(publicAddress, 80);
    const auto outside = server.accept();
    cell.gate->setPaused(true);
    const auto queued = cell.dial(publicAddress, 80);
    cell.gate->setPaused(false);
    EXPECT_TRUE(talk(open, outside));
    EXPECT_TRUE(talk(queued, server.accept()));
}

TEST(Limits, AStalledSandboxDoesNotStallAnother)
{
    const Server server(publicAddress, 80);
    const gate::Gate shared;
    GatedCell lively({.allow = {"docs.example.test"}}, {}, shared);
    GatedCell stalled({}, {}, shared);
    std::promise<void> proceed;
    stalled.onConnect = [until = proceed.get_future().share()] { until.wait(); };
    const auto stuck = stalled.dial(publicAddress, 80);
    stalled.connects.next();

    const auto client = lively.dial("docs.example.test", 80);
    EXPECT_TRUE(talk(client, server.accept()));
}

} // namespace
} // namespace paddock::test
