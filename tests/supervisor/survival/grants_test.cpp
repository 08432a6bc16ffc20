#include "tests/supervisor/survival/survival_test.h"
#include "tests/support/cli/mock_server.h"

#include <algorithm>
#include <map>

namespace paddock::test {
namespace {

constexpr const char* askingPolicy = "[[network.http]]\nhost = 'api.example.test'\naction = 'ask'\n"
                                     "[commands]\nask = ['uname']\n";
constexpr const char* fourRequests = R"(
    { curl -sf other.example.test/held && tell host; } &
    { uname && tell command; } &
    { curl -sf https://api.example.test/held && tell http; } &
    { paddock-ask limit processes 5000 --reason more && tell limit; } &
)";
const Words fourKinds{"command", "host", "http", "limit"};

std::map<std::string, std::string> waitingByKind(const Json& pending)
{
    std::map<std::string, std::string> ids;
    for (const Json& request : pending)
        if (request["waiting"] > 0)
            ids[request["kind"]] = request["id"];
    return ids;
}

TEST_P(Succession, WaitingRequestsKeepTheirIdsAndCanBeApproved)
{
    setPolicy(askingPolicy);
    launch(fourRequests + std::string("wait"));
    const auto waiting = [&] { return waitingByKind(json({"pending", "--json"})); };
    ASSERT_TRUE(eventually([&] { return waiting().size() == 4; }));
    const auto before = waiting();
    for (int round = 0; round < 2; ++round) {
        replaceDaemon();
        EXPECT_TRUE(eventually([&] { return waiting() == before; })) << json({"pending", "--json"});
    }
    EXPECT_THAT(json({"pending", "--json"}), SizeIs(4));

    for (const auto& [kind, id] : before) {
        EXPECT_FALSE(hasHeard(kind));
        succeed({"approve", id});
        EXPECT_TRUE(heard(kind)) << kind;
    }
    ended();
    EXPECT_THAT(events("box", "request"), SizeIs(4));
    EXPECT_THAT(events("box", "decision"), SizeIs(4));
}

TEST_F(Survival, NothingIsGrantedWithoutADaemon)
{
    setPolicy(askingPolicy);
    launch("await go" + std::string(fourRequests) + "tell asked; wait");
    killDaemon();
    release("go");
    ASSERT_TRUE(heard("asked"));
    EXPECT_FALSE(eventually(
        [&] { return std::ranges::any_of(fourKinds, [&](const auto& kind) { return hasHeard(kind); }); },
        2000));
    for (const Json& request : server.requests())
        EXPECT_NE(request["path"], "/held");

    const auto waiting = [&] { return waitingByKind(json({"pending", "--json"})); };
    ASSERT_TRUE(eventually([&] { return waiting().size() == 4; })) << json({"pending", "--json"});
    for (const auto& [kind, id] : waiting())
        succeed({kind == "host" ? "deny" : "approve", id});
    ended();
    for (const auto& kind : fourKinds)
        EXPECT_EQ(hasHeard(kind), kind != "host") << kind;
}

TEST_P(Succession, GrantsGoOnAndCanBeRevoked)
{
    const TempFolder data;
    data.write("file", "granted ");
    const MockServer service("127.0.0.1", 0, "service ");
    const std::string port = std::to_string(service.port());
    const std::string use =
        "cat $(cat where)/file; curl -s -m 2 localhost:" + port + "; curl -s -m 2 other.example.test";
    launch("curl -s other.example.test; await go; test \"$(" + use +
           ")\" = 'granted service hello' && tell all; sleep 1000");
    succeed({"approve", awaitRequest()["id"], "--for", "run"});
    succeed({"mount", "box", data.path()});
    succeed({"host-port", "box", port});
    succeed({"exec", "box", "--", "sh", "-c",
             "ls -d " + data.path() + " /host" + data.path() + " > where; true"});
    const Json grants = json({"grants", "--json"});
    ASSERT_THAT(grants, SizeIs(3));

    replaceDaemon();
    release("go");
    EXPECT_TRUE(heard("all"));
    EXPECT_EQ(json({"grants", "--json"}), grants);
    EXPECT_EQ(succeed({"exec", "box", "--", "sh", "-c", use}), "granted service hello");
    for (const Json& grant : grants)
        succeed({"revoke", grant["id"]});
    const auto gives = [&] { return paddock({"exec", "box", "--", "sh", "-c", use}).out; };
    EXPECT_TRUE(eventually([&] { return gives().empty(); })) << gives();
    replaceDaemon();
    EXPECT_THAT(json({"grants", "--json"}), IsEmpty());
    EXPECT_EQ(gives(), "");
}

TEST_F(Survival, TheNextDaemonTakesBackWhatWasRevokedButStillInEffect)
{
    const TempFolder data;
    data.write("file", "granted ");
    const MockServer service("127.0.0.1", 0, "service");
    const std::string port = std::to_string(service.port());
    launch("paddock-ask limit processes 5000 --reason more && tell raised; sleep 1000",
           {"--processes", "500"});
    succeed({"approve", awaitRequest()["id"], "--for", "run"});
    ASSERT_TRUE(heard("raised"));
    succeed({"mount", "box", data.path()});
    succeed({"host-port", "box", port});
    const std::string use =
        "cat " + data.path("file") + " /host" + data.path("file") + "; curl -s -m 2 localhost:" + port;
    const auto gives = [&] { return paddock({"exec", "box", "--", "sh", "-c", use}).out; };
    EXPECT_EQ(gives(), "granted service");
    EXPECT_EQ(listed("box")["limits"]["processes"], 5000);

    // As if it had died between storing the revocations and carrying them out.
    killDaemon();
    const Outcome revoked = outside(R"(python3 -c 'import sqlite3, sys
sqlite3.connect(sys.argv[1], isolation_level=None).execute("DELETE FROM grants")' $PADDOCK_HOME/state/paddock.db)");
    ASSERT_EQ(revoked.status, 0) << revoked;
    EXPECT_TRUE(eventually([&] { return gives().empty(); })) << gives();
    EXPECT_TRUE(eventually([&] { return listed("box")["limits"]["processes"] == 500; }));
}

TEST_F(Survival, AHostCommandThatWasCutShortIsNotOfferedAgain)
{
    launch("ask() { paddock-ask run --reason test -- curl -s docs.example.test/told/outside "
           "docs.example.test/await/go; }\n"
           "ask 2> refusal || tell refused; await again; ask && tell ran");
    succeed({"approve", awaitRequest()["id"]});
    ASSERT_TRUE(heard("outside"));
    killDaemon();
    succeed({"daemon", "start"});
    ASSERT_TRUE(heard("refused"));
    EXPECT_THAT(written("refusal"), HasSubstr("was cut short"));
    EXPECT_THAT(json({"pending", "--json"}), IsEmpty());
    EXPECT_THAT(events("box", "host_exit"), SizeIs(1));

    release("go");
    release("again");
    succeed({"approve", awaitRequest()["id"]});
    EXPECT_TRUE(heard("ran"));
}

TEST_P(Succession, AForwardGoesOnAndCanBeClosed)
{
    project.write("page", "served");
    launch("python3 -m http.server -b 127.0.0.1 3000");
    succeed({"forward", "box", "3000:8080"});
    const auto page = [&] { return outside("curl -s -m 5 127.0.0.1:8080/page"); };
    ASSERT_TRUE(eventually([&] { return page().out == "served"; }));
    replaceDaemon();
    EXPECT_EQ(page().out, "served");
    EXPECT_THAT(succeed({"ports", "box"}), HasSubstr("8080"));
    EXPECT_EQ(page().out, "served");
    succeed({"forward", "box", "3000", "--close"});
    EXPECT_TRUE(eventually([&] { return page().status == 7; }));
}

TEST_P(Succession, ASuspendedSandboxStaysSoUntilItIsResumed)
{
    launch("await go; tell awake");
    succeed({"suspend", "box"});
    replaceDaemon();
    release("go");
    EXPECT_EQ(listed("box")["state"], "suspended");
    EXPECT_FALSE(eventually([&] { return hasHeard("awake"); }, 1000));
    succeed({"resume", "box"});
    EXPECT_TRUE(heard("awake"));
}

TEST_P(Succession, ARaisedLimitStaysRaisedAndStillHolds)
{
    launch(R"sh(take() { python3 -c "import time; held = b'x' * ($1 << 20); time.sleep($2)"; }
        await go; take 150 1 && tell fits; take 600 60 || tell killed; sleep 1000)sh",
           {"--memory", "100M"});
    succeed({"limits", "box", "--memory", "300M"});
    const Json limits = listed("box")["limits"];
    replaceDaemon();
    release("go");
    ASSERT_TRUE(heard("killed"));
    EXPECT_TRUE(hasHeard("fits"));
    EXPECT_EQ(hasDaemon(), GetParam() == "restart");
    EXPECT_EQ(listed("box")["limits"], limits);
    EXPECT_TRUE(eventually([&] { return Json(events("box", "limit")).dump().contains("memory"); }));
}

TEST_F(Survival, ATimeLimitHoldsWithoutADaemon)
{
    launch("sleep 1000");
    const auto sleeps = [] { return testing::PrintToString(ownProcesses()).contains("sleep"); };
    ASSERT_TRUE(eventually(sleeps));
    succeed({"limits", "box", "--timeout", "6s"});
    killDaemon();
    EXPECT_TRUE(eventually([&] { return !sleeps(); }));
    EXPECT_FALSE(hasDaemon());
    EXPECT_EQ(ended()["exit_code"], 124);
}

} // namespace
} // namespace paddock::test
