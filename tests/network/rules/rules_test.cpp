#include "tests/network/rules/network_test.h"

#include <csignal>

namespace paddock::test {

class HostRules : public NetworkTest {
protected:
    MockServer site{publicAddress, 80, "public"};
};

TEST_F(HostRules, AllowAndBlockApplyAtOnceAndBlockingClosesConnections)
{
    const Running server = python(echoServer, {publicAddress, "7000"});
    startBox({"--no-ask"});
    EXPECT_EQ(fetched("docs.example.test"), "failed");
    succeed({"allow", "box", "*.example.test:*"});
    EXPECT_EQ(fetched("docs.example.test"), "public");

    Running client = pythonInBox(echoClient, {"api.example.test", "7000"});
    succeed({"block", "box", "API.example.test."});
    client.await("closed");
    EXPECT_EQ(fetched("api.example.test"), "failed");
    EXPECT_EQ(fetched("docs.example.test"), "public");

    succeed({"allow", "box", "api.example.test"});
    succeed({"allow", "box", "api.example.test"});
    EXPECT_EQ(fetched("api.example.test"), "public");
    EXPECT_EQ(json({"grants", "--json"}).size(), 2U);
}

TEST_F(HostRules, AnAllowThatCouldNotWorkSaysWhy)
{
    trustProject("deny = ['api.example.test']");
    startBox();
    EXPECT_THAT(paddock({"allow", "box", "api.example.test"}).err, HasSubstr("paddock.toml line 2"));
    succeed({"block", "box", "docs.example.test", "--for", "project"});
    EXPECT_THAT(paddock({"allow", "box", "docs.example.test"}).err, HasSubstr("for the whole project"));
    EXPECT_EQ(paddock({"allow", "box", "two words"}).status, 1);
    succeed({"stop", "box"});
    EXPECT_THAT(paddock({"allow", "box", "other.example.test"}).err, HasSubstr("not running"));
    succeed({"allow", "box", "docs.example.test", "--for", "project"});
    EXPECT_EQ(fetched("docs.example.test"), "public");
}

TEST_F(HostRules, TheRepositorysFileCountsOnlyAsTrustedAndTheUsersAsEdited)
{
    const Running server = python(echoServer, {publicAddress, "7000"});
    trustProject("default = 'deny'\nallow = ['api.example.test:7000']");
    startBox();
    Running client = pythonInBox(echoClient, {"api.example.test", "7000"});

    project.write("paddock.toml", "[network]\ndefault = 'deny'\nallow = ['docs.example.test']");
    setGlobal("allow = ['other.example.test']");
    EXPECT_TRUE(eventually([&] { return fetched("other.example.test") == "public"; }));
    EXPECT_EQ(fetched("docs.example.test"), "failed");

    succeed({"trust"});
    client.await("closed");
    EXPECT_EQ(fetched("docs.example.test"), "public");
    const Json change = events("box", "policy").back();
    EXPECT_EQ(change["added"], Json::array({"network.allow = docs.example.test"}));
    EXPECT_EQ(change["removed"], Json::array({"network.allow = api.example.test:7000"}));
}

TEST_F(HostRules, AFaultyEditLeavesTheOldRulesAndSaysSo)
{
    setGlobal("default = 'deny'\nallow = ['docs.example.test']");
    startBox();
    setGlobal("alow = []");
    EXPECT_TRUE(eventually([&] { return listed("box")["notices"].dump().contains("not in force"); }));
    EXPECT_EQ(fetched("docs.example.test"), "public");
    setGlobal("default = 'deny'");
    EXPECT_TRUE(eventually([&] { return !listed("box")["notices"].dump().contains("not in force"); }));
    EXPECT_EQ(fetched("docs.example.test"), "failed");
}

TEST_F(HostRules, AQuietDenialIsOnlyRecordedAndAnAllowWins)
{
    setGlobal("deny_quietly = ['*.example.test']");
    const Outcome outcome = inside("curl -s docs.example.test; curl -s api.example.test || echo ' denied'",
                                   {"--name", "box", "--allow", "docs.example.test"});
    EXPECT_EQ(outcome.out, "public denied\n");
    EXPECT_THAT(outcome.err, Not(HasSubstr("api.example.test")));
    EXPECT_EQ(events("box", "request").size(), 0U);
    EXPECT_EQ(events("box", "connect").back()["verdict"], "deny");
}

TEST_F(HostRules, AnEmptyListDeniesAndNamesMatchByWholeLabels)
{
    trustProject("default = 'deny'\nallow = []");
    startBox();
    EXPECT_EQ(fetched("docs.example.test"), "failed");
    succeed({"allow", "box", "docs.example.test"});
    for (const char* name :
         {"xdocs.example.test", "docs.example.test.example.test", "example.test", publicAddress})
        EXPECT_EQ(fetched(name), "failed") << name;
    EXPECT_EQ(site.connections(), 0);
    EXPECT_EQ(fetched("DOCS.Example.test."), "public");
    succeed({"allow", "box", "203.0.113.0/24"});
    EXPECT_EQ(fetched(publicAddress), "public");
}

TEST_F(HostRules, ALogRunBecomesAPolicyUnderWhichTheSameWorkPasses)
{
    const MockServer odd(publicAddress, 8080, "odd");
    const MockServer lan(lanAddress, 80, "lan");
    const std::string work =
        "curl -s docs.example.test docs.example.test api.example.test:8080 intranet.example.test";
    setGlobal("default = 'log'");
    EXPECT_EQ(inside(work, {"--name", "box", "--allow-private", "intranet.example.test"}).out,
              "publicpublicoddlan");
    const std::string proposal = succeed({"propose", "box"});
    EXPECT_THAT(proposal, HasSubstr("\"docs.example.test\",  # 2 connections by curl"));

    setGlobal("");
    project.write("paddock.toml", proposal);
    succeed({"trust"});
    const std::string more = work + "; curl -s other.example.test || echo ' denied'";
    EXPECT_EQ(inside(more, {"--rm", "--no-ask"}).out, "publicpublicoddlan denied\n");

    trustProject("");
    succeed({"propose", "box", "--allow"});
    EXPECT_EQ(inside(more, {"--rm", "--no-ask"}).out, "publicpublicoddlan denied\n");
}

/// Arguments: its own ADDRESS, and the one that it gives for every name but "dead". Prints each name.
constexpr const char* nameServer = R"(
import ipaddress, socket, struct, sys
server = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
server.bind((sys.argv[1], 53))
address = ipaddress.ip_address(sys.argv[2]).packed
kind = 1 if len(address) == 4 else 28
print('ready')
while True:
    query, client = server.recvfrom(512)
    end = query.index(b'\0', 12) + 5
    print(query[13:13 + query[12]].decode())
    dead = b'dead' in query
    answers = int(not dead and query[end - 3] == kind)
    record = struct.pack('>HHHIH', 0xc00c, kind, 1, 3600, len(address)) + address
    server.sendto(query[:2] + struct.pack('>5H', 0x8183 if dead else 0x8180, 1, answers, 0, 0) +
                  query[12:end] + record * answers, client)
)";

TEST_F(HostRules, ANewResolverOrAddressNeedsNoRestartAndUnallowedNamesNeverLeave)
{
    Running office = python(nameServer, {"127.0.0.2", publicAddress});
    const Running vpn = python(nameServer, {"127.0.0.3", "::1"});
    Running six = python("import http.server as h, socket\n"
                         "class Server(h.HTTPServer): address_family = socket.AF_INET6\n"
                         "server = Server(('::1', 80), h.SimpleHTTPRequestHandler)\n"
                         "print('ready'); server.serve_forever()");
    project.write("page", "six");
    const auto resolver = home.write("resolv.conf", "nameserver 127.0.0.2\n");
    const Outcome daemon = outside("unshare -Umc --keep-caps sh -c 'mount --bind " + resolver +
                                   " /etc/resolv.conf && "
                                   "setpriv --ambient-caps=-all --inh-caps=-all paddock daemon start'");
    ASSERT_EQ(daemon.status, 0) << daemon;
    startBox({"--no-ask", "--allow", "moving.corp.test", "--allow", "dead.corp.test"});

    EXPECT_EQ(fetched("unlisted.corp.test"), "failed");
    EXPECT_EQ(fetched("dead.corp.test"), "failed");
    EXPECT_THAT(lastError(), HasSubstr("looking up dead.corp.test"));
    EXPECT_EQ(fetched("moving.corp.test/page"), "public");

    home.write("resolv.conf", "# the VPN is up\nnameserver 127.0.0.3\n");
    EXPECT_EQ(fetched("moving.corp.test/page"), "failed");
    EXPECT_EQ(events("box", "connect").back()["address"], "::1");
    succeed({"allow", "box", "moving.corp.test", "--private"});
    EXPECT_EQ(fetched("moving.corp.test/page"), "six");

    office.signal(SIGKILL);
    EXPECT_THAT(office.finish().out, testing::AllOf(HasSubstr("moving"), Not(HasSubstr("unlisted"))));
}

} // namespace paddock::test
