#include "core/network/gate/admission.h"
#include "core/network/gate/name_table.h"
#include "tests/network/gate/gated_cell.h"

namespace paddock::test {
namespace {

using policy::NetworkDefault;
using policy::Verdict;
using testing::HasSubstr;

constexpr const char* docs = "docs.example.test";
constexpr const char* intranet = "intranet.example.test";

TEST(Decision, CurlReachesAnAllowedHostWithNoProxyVariables)
{
    const Server server(publicAddress, 80);
    GatedCell cell({.allow = {docs}});
    const auto output = cell.start("echo $$; exec curl -sS http://docs.example.test/");
    server.answerHttp("hello");

    const auto event = cell.connects.next();
    EXPECT_EQ(must(sys::readAll(output.get(), 100)), std::to_string(event.pid.value()) + "\nhello");
    EXPECT_EQ(event.process, "curl");
    EXPECT_EQ(event.target, "docs.example.test:80");
    EXPECT_EQ(event.verdict, Verdict::Allow);
    EXPECT_EQ(event.rule, "allow docs.example.test (test)");
    const auto end = cell.disconnects.next();
    EXPECT_EQ(end.connection, event.connection);
    EXPECT_EQ(end.received, 43);
    EXPECT_EQ(end.error, std::nullopt);
}

TEST(Decision, AllowLetsTheHeldConnectionGoOn)
{
    const Server server(publicAddress, 80);
    GatedCell cell;
    const auto output = cell.start("curl -sS http://docs.example.test/");
    const auto held = cell.connects.next();
    EXPECT_EQ(held.verdict, Verdict::Hold);
    EXPECT_EQ(held.process, "curl");
    cell.settle();
    EXPECT_FALSE(server.wasDialled());

    cell.gate->decide(held.hold(), true, "allowed once");
    server.answerHttp("hello");
    EXPECT_EQ(must(sys::readAll(output.get(), 100)), "hello");
    EXPECT_EQ(cell.releases.next(), held.hold());
    const auto allowed = cell.connects.next();
    EXPECT_EQ(allowed.connection, held.connection);
    EXPECT_EQ(allowed.verdict, Verdict::Allow);
    EXPECT_EQ(allowed.rule, "allowed once");

    const auto again = cell.dial(docs, 80);
    EXPECT_EQ(cell.connects.next().verdict, Verdict::Hold);
}

TEST(Decision, ADenialResetsAndDialsNothing)
{
    const Server server(publicAddress, 80);
    GatedCell cell({.deny = {"api.example.test"}});
    EXPECT_EQ(howItEnds(cell.dial("api.example.test", 80).get()), ECONNRESET);
    EXPECT_EQ(cell.connects.next().rule, "deny api.example.test (test)");

    const auto client = cell.dial(docs, 80);
    const auto held = cell.connects.next();
    cell.gate->decide(held.hold(), false, "nobody answered");
    cell.gate->decide(held.hold(), true, "too late");
    EXPECT_EQ(howItEnds(client.get()), ECONNRESET);
    const auto denied = cell.connects.next();
    EXPECT_EQ(denied.verdict, Verdict::Deny);
    EXPECT_EQ(denied.rule, "nobody answered");

    cell.settle();
    EXPECT_EQ(cell.releases.size(), 1);
    EXPECT_EQ(cell.disconnects.size(), 0);
    EXPECT_FALSE(server.wasDialled());
}

TEST(Decision, OneNewRuleReleasesFiftyHeldConnections)
{
    const Server server(publicAddress, 443);
    GatedCell cell;
    std::vector<sys::UniqueFd> clients(50);
    for (auto& client : clients) {
        client = cell.dial(docs, 443);
        ASSERT_EQ(cell.connects.next().verdict, Verdict::Hold);
    }
    const auto other = cell.dial("other.example.test", 443);
    cell.connects.next();

    cell.gate->setRules(rulesFrom({.allow = {docs}}));
    for (std::size_t i = 0; i < clients.size(); ++i)
        sendAll(server.accept().get(), "x");
    for (const auto& client : clients)
        EXPECT_EQ(receive(client.get(), 1), "x");
    EXPECT_EQ(cell.releases.size(), 50);
    EXPECT_EQ(cell.connects.size(), 50);
}

TEST(Decision, RemovingARuleClosesItsConnectionsButNotThoseAllowedOnce)
{
    const Server server(publicAddress, 80);
    GatedCell cell({.allow = {docs}});
    const auto byRule = cell.dial(docs, 80);
    const auto byRuleOutside = server.accept();
    const auto ruled = cell.connects.next();
    const auto once = cell.dial("api.example.test", 80);
    cell.gate->decide(cell.connects.next().hold(), true, "once");
    const auto onceOutside = server.accept();
    ASSERT_TRUE(talk(byRule, byRuleOutside));

    cell.gate->setRules(rulesFrom({.byDefault = NetworkDefault::Deny}));
    EXPECT_EQ(howItEnds(byRule.get()), ECONNRESET);
    EXPECT_EQ(howItEnds(byRuleOutside.get()), ECONNRESET);
    const auto end = cell.disconnects.next();
    EXPECT_EQ(end.connection, ruled.connection);
    EXPECT_THAT(end.error.value(), HasSubstr("no longer allow"));
    EXPECT_TRUE(talk(once, onceOutside));

    cell.gate->setRules(rulesFrom({.deny = {"*.example.test"}}));
    EXPECT_EQ(howItEnds(once.get()), ECONNRESET);
}

TEST(Decision, APrivateAddressNeedsASecondAnswer)
{
    const Server server(lanAddress, 80);
    GatedCell cell;
    const auto client = cell.dial(intranet, 80);
    const auto first = cell.connects.next();
    EXPECT_FALSE(first.isPrivate);
    cell.gate->decide(first.hold(), true, "yes to the name");

    const auto second = cell.connects.next();
    EXPECT_EQ(second.verdict, Verdict::Hold);
    EXPECT_TRUE(second.isPrivate);
    EXPECT_EQ(second.address, lanAddress);
    cell.gate->decide(first.hold(), true, "the same yes again");
    cell.gate->setRules(rulesFrom({.allow = {intranet, lanAddress}}));
    cell.settle();
    EXPECT_FALSE(server.wasDialled());
    EXPECT_EQ(cell.connects.size(), 0);

    cell.gate->decide(second.hold(), true, "yes to the address");
    EXPECT_TRUE(talk(client, server.accept()));
    EXPECT_EQ(cell.connects.next().rule, "yes to the address");
    EXPECT_EQ(cell.releases.size(), 2);
}

TEST(Decision, OnlyTheAddressThatWasShownIsDialled)
{
    gate::Admission admission(must(policy::Host::parse("localhost")), 80, {});
    admission.setAddresses({*policy::Address::parse("::1"), *policy::Address::parse("127.0.0.1")});
    const auto rules = rulesFrom({.allow = {"localhost"}});
    const auto shown = admission.judge(*rules).privateAddress;
    EXPECT_EQ(shown->text(), "127.0.0.1");
    admission.grant(shown, "once");
    EXPECT_THAT(admission.judge(*rules).addresses, testing::ElementsAre(*shown));

    admission.setAddresses({*policy::Address::parse(lanAddress), *policy::Address::parse(publicAddress)});
    EXPECT_THAT(admission.judge(*rules).addresses,
                testing::ElementsAre(*policy::Address::parse(publicAddress)));
}

TEST(Decision, LiteralAddressesAreOneDecision)
{
    const Server lan(lanAddress, 80);
    const Server open(publicAddress, 80);
    GatedCell cell({.allow = {"203.0.113.0/24"}});
    const auto direct = cell.dial(publicAddress, 80);
    EXPECT_TRUE(talk(direct, open.accept()));
    EXPECT_EQ(cell.connects.next().rule, "allow 203.0.113.0/24 (test)");

    const auto client = cell.dial(lanAddress, 80);
    const auto held = cell.connects.next();
    EXPECT_TRUE(held.isPrivate);
    EXPECT_EQ(held.host, lanAddress);
    cell.gate->decide(held.hold(), true, "once");
    EXPECT_TRUE(talk(client, lan.accept()));
    cell.connects.next();

    const auto six = cell.dial("2001:db8::7", 8080, true);
    const auto heldSix = cell.connects.next();
    EXPECT_EQ(heldSix.target, "[2001:db8::7]:8080");
    EXPECT_EQ(heldSix.process, "cell");
    cell.gate->decide(heldSix.hold(), false, "no");
    EXPECT_EQ(howItEnds(six.get()), ECONNRESET);
}

TEST(Decision, ADeniedRangeBeatsAnAllowedName)
{
    const Server server(publicAddress, 80);
    GatedCell cell({.allow = {docs}, .deny = {"203.0.113.0/24"}});
    EXPECT_EQ(howItEnds(cell.dial(docs, 80).get()), ECONNRESET);
    EXPECT_EQ(cell.connects.next().rule, "deny 203.0.113.0/24 (test)");
    EXPECT_FALSE(server.wasDialled());
}

TEST(Decision, AFixedRouteNeedsOnlyItsName)
{
    const Server server("127.0.0.1");
    GatedCell cell({}, {.routes = {{"Demo.Paddock.test", 80, server.port()}}});
    const auto client = cell.dial("demo.paddock.test", 80);
    cell.gate->decide(cell.connects.next().hold(), true, "once");
    EXPECT_TRUE(talk(client, server.accept()));
    EXPECT_FALSE(cell.connects.next().isPrivate);
}

TEST(Decision, NoRuleOpensAForbiddenPort)
{
    const Server forbidden("0.0.0.0");
    const Server other("0.0.0.0");
    GatedCell cell({.allowPrivate = {"*.example.test:*", "0.0.0.0/0:*"}},
                   {.forbiddenPorts = {forbidden.port()}});
    for (const char* host : {"loopback.example.test", intranet, docs, lanAddress}) {
        EXPECT_EQ(howItEnds(cell.dial(host, forbidden.port()).get()), ECONNRESET) << host;
        EXPECT_THAT(cell.connects.next().rule, HasSubstr("Paddock's own port"));
        const auto client = cell.dial(host, other.port());
        EXPECT_TRUE(talk(client, other.accept())) << host;
        cell.connects.next();
    }
    EXPECT_FALSE(forbidden.wasDialled());
}

TEST(Decision, ARealAddressIsNeverTakenForAMadeUpOne)
{
    const std::string usual = gate::NameTable(1).addressOf(*policy::Host::parse("docs.example.test"))->text();
    const auto hostOf = [](GatedCell& cell, const std::string& address) {
        const auto client = cell.dial(address, 80);
        const auto event = cell.connects.next();
        EXPECT_EQ(event.verdict, Verdict::Hold);
        return event.host;
    };
    {
        GatedCell cell;
        EXPECT_EQ(cell.addressOf("docs.example.test"), usual);
        EXPECT_EQ(hostOf(cell, usual), "docs.example.test");
    }
    {
        GatedCell dialledFirst;
        EXPECT_EQ(hostOf(dialledFirst, usual), usual);
        EXPECT_NE(dialledFirst.addressOf("docs.example.test"), usual);
        EXPECT_EQ(hostOf(dialledFirst, usual), usual);
    }
    for (const std::string& rule : {usual + ":22", std::string("28.0.0.0/8:22")}) {
        GatedCell named({.allow = {rule}});
        EXPECT_EQ(hostOf(named, named.addressOf("docs.example.test")), "docs.example.test");
        EXPECT_EQ(hostOf(named, usual), usual) << rule;
    }
}

TEST(Decision, DeadNamesAndClosedPortsSayWhy)
{
    GatedCell cell({.allow = {"*.example.test"}});
    EXPECT_EQ(howItEnds(cell.dial("dead.example.test", 80).get()), ECONNRESET);
    EXPECT_EQ(cell.connects.next().verdict, Verdict::Allow);
    EXPECT_THAT(cell.disconnects.next().error.value(), HasSubstr("looking up dead.example.test"));

    EXPECT_EQ(howItEnds(cell.dial(docs, 80).get()), ECONNRESET);
    EXPECT_EQ(cell.disconnects.next().error, "connecting to 203.0.113.10:80: Connection refused");
}

TEST(Decision, AClientThatClosesHasGivenUpButOneThatHalfClosesHasNot)
{
    const Server server(publicAddress, 80);
    GatedCell cell;
    const auto patient = cell.dial(docs, 80);
    const auto patientHeld = cell.connects.next();
    sendAll(patient.get(), "question");
    ::shutdown(patient.get(), SHUT_WR);

    auto hasty = cell.dial(docs, 80);
    const auto hastyHeld = cell.connects.next();
    sendAll(hasty.get(), "question");
    hasty.reset();
    EXPECT_EQ(cell.releases.next(), hastyHeld.hold());
    EXPECT_THAT(cell.disconnects.next().error.value(), HasSubstr("gave up"));

    cell.gate->decide(patientHeld.hold(), true, "once");
    EXPECT_EQ(receive(server.accept().get(), 100), "question");
}

TEST(Decision, ClosingTheGateEndsAndReportsEverything)
{
    const Server server(publicAddress, 80);
    GatedCell cell({.allow = {docs}});
    const auto open = cell.dial(docs, 80);
    const auto outside = server.accept();
    ASSERT_TRUE(talk(open, outside));
    const auto held = cell.dial("api.example.test", 80);
    ASSERT_TRUE(eventually([&] { return cell.connects.size() == 2; }));

    cell.gate.reset();
    EXPECT_EQ(cell.disconnects.size(), 2);
    EXPECT_EQ(cell.releases.size(), 1);
    EXPECT_EQ(cell.disconnects.next().sent, 4);
    for (const auto* socket : {&open, &outside, &held})
        EXPECT_EQ(howItEnds(socket->get()), ECONNRESET);
    EXPECT_EQ(connectTo(cell.socket(AF_INET, SOCK_STREAM).get(), publicAddress, 80), ECONNREFUSED);
}

} // namespace
} // namespace paddock::test
