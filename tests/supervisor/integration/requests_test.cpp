#include "tests/support/cli/cli_test.h"
#include "tests/support/cli/mock_server.h"

#include "core/base/sys/files.h"

namespace paddock::test {

using testing::HasSubstr;

class Requests : public CliTest {
protected:
    Running fetch(const std::string& sandbox, const std::string& host = "docs.example.test") const
    {
        return start({"exec", sandbox, "--", "curl", "-s", "http://" + host + "/"});
    }

    MockServer server{publicAddress, 80, "public"};
};

TEST_F(Requests, AnAllowedHostNeedsNoAnswerAndNoProxyVariable)
{
    environment["https_proxy"] = "http://127.0.0.1:9";
    const Outcome outcome =
        inside("env | grep -ci proxy; curl -s docs.example.test; curl -s api.example.test || echo ' denied'",
               {"--name", "box", "--allow", "docs.example.test", "--no-ask"});
    EXPECT_EQ(outcome.out, "0\npublic denied\n");
    EXPECT_THAT(outcome.err, HasSubstr("denied api.example.test:80"));
    EXPECT_EQ(server.connections(), 1);
    EXPECT_EQ(events("box", "request").size(), 0U);
    EXPECT_GT(events("box", "disconnect").at(0)["received"], 0);
}

TEST_F(Requests, AFetchSaysWhatToGrant)
{
    commitAll();
    ASSERT_EQ(outside("git remote add origin https://user:made-up@docs.example.test/repo.git").status, 0);
    EXPECT_THAT(inside("git fetch", {"--no-ask"}).err,
                HasSubstr("fetching from https://docs.example.test/repo.git was denied"));
    EXPECT_THAT(inside("git fetch https://docs.example.test/other.git", {"--no-ask"}).err,
                HasSubstr("denied docs.example.test:443"));
    const Running fetching = start({"run", "--", "git", "fetch"});
    EXPECT_EQ(awaitRequest()["target"], "https://docs.example.test/repo.git");
}

TEST_F(Requests, ADenialSendsNothing)
{
    succeed({"run", "--detach", "--name", "box"});
    Running curl = fetch("box");
    succeed({"deny", awaitRequest()["id"]});
    EXPECT_NE(curl.finish().status, 0);
    EXPECT_EQ(server.connections(), 0);
    EXPECT_EQ(json({"pending", "--json"}), Json::array());
    EXPECT_EQ(events("box", "decision").at(0)["verdict"], "deny");
}

TEST_F(Requests, OnceIsOnceAndRunLastsUntilTheSandboxStops)
{
    succeed({"run", "--detach", "--name", "box"});
    for (const char* scope : {"once", "run"}) {
        Running curl = fetch("box");
        succeed({"approve", awaitRequest()["id"], "--for", scope});
        EXPECT_EQ(curl.finish().out, "public");
    }
    EXPECT_EQ(fetch("box").finish().out, "public");
    succeed({"stop", "box"});
    EXPECT_EQ(json({"grants", "--json"}), Json::array());
    const Running again = fetch("box");
    EXPECT_EQ(awaitRequest()["target"], "docs.example.test:80");
}

TEST_F(Requests, AProjectGrantOutlastsTheDaemonUntilItIsRevoked)
{
    succeed({"run", "--detach", "--name", "box"});
    Running curl = fetch("box");
    succeed({"approve", awaitRequest()["id"], "--for", "project"});
    EXPECT_EQ(curl.finish().out, "public");
    succeed({"daemon", "stop"});

    const std::string script = "paddock run --no-ask -- curl -s docs.example.test";
    EXPECT_EQ(outside(script).out, "public");
    EXPECT_EQ(outside("mkdir ~/other; cd ~/other; " + script).out, "");
    succeed({"revoke", json({"grants", "--json"}).at(0)["id"]});
    EXPECT_EQ(outside(script).out, "");
}

TEST_F(Requests, ManyConnectionsRaiseOneRequest)
{
    Running agent = start({"run", "--name", "box", "--", "sh", "-c",
                           "curl -sZ --parallel-immediate 'docs.example.test/[1-50]' | wc -c"});
    ASSERT_TRUE(eventually([&] { return awaitRequest()["waiting"] == 50; }));
    const Json pending = json({"pending", "--json"});
    ASSERT_EQ(pending.size(), 1U);
    EXPECT_THAT(pending[0]["ancestry"].get<Words>(),
                testing::ElementsAre(testing::StartsWith("curl"), testing::StartsWith("sh -c")));
    succeed({"approve", pending[0]["id"]});
    EXPECT_EQ(agent.finish().out, "300\n");
}

TEST_F(Requests, NoAnswerMeansNoAndALaterYesNeedsNoRestart)
{
    succeed({"run", "--detach", "--name", "box", "--hold", "100ms"});
    const Outcome unanswered = fetch("box").finish();
    EXPECT_NE(unanswered.status, 0);
    EXPECT_THAT(unanswered.err, HasSubstr("no answer in time"));
    EXPECT_THAT(succeed({"exec", "box", "--", "sh", "-c", "cat $PADDOCK_EVENTS"}),
                HasSubstr("no answer in time"));
    EXPECT_EQ(server.connections(), 0);

    succeed({"approve", json({"pending", "--json"}).at(0)["id"]});
    EXPECT_EQ(fetch("box").finish().out, "public");
    EXPECT_NE(fetch("box").finish().status, 0);
}

TEST_F(Requests, APrivateAddressNeedsItsOwnDecision)
{
    const MockServer intranet(lanAddress, 80, "private");
    succeed({"run", "--detach", "--name", "box", "--allow", "intranet.example.test"});
    Running curl = fetch("box", "intranet.example.test");
    const Json request = awaitRequest();
    EXPECT_EQ(request["private"], true);
    EXPECT_EQ(request["address"], lanAddress);
    EXPECT_EQ(intranet.connections(), 0);
    succeed({"approve", request["id"]});
    EXPECT_EQ(curl.finish().out, "private");

    EXPECT_EQ(inside("curl -s intranet.example.test", {"--no-ask", "--allow", "intranet.example.test"}).out,
              "");
    EXPECT_EQ(
        inside("curl -s intranet.example.test", {"--no-ask", "--allow-private", "intranet.example.test"}).out,
        "private");
}

TEST_F(Requests, NoGrantOpensTheApisOwnPort)
{
    const MockServer neighbour("127.0.0.1", 0, "neighbour");
    succeed({"daemon", "start"});
    const std::string url = must(text::decodeJson(paddockHome.read("state/run/websocket.json")))["url"];
    const auto statusFrom = [&](const std::string& port) {
        return inside("curl -so /dev/null -w '%{http_code}' loopback.example.test:" + port,
                      {"--allow-private", "loopback.example.test:*"})
            .out;
    };
    EXPECT_EQ(statusFrom(std::to_string(neighbour.port())), "200");
    EXPECT_EQ(statusFrom(url.substr(url.rfind(':') + 1)), "000");
}

TEST_F(Requests, WatchAnswersThemAndShowsHostileNamesAsText)
{
    Running watch = start({"watch"}, Running::Streams::Terminal);
    Running agent = start({"run", "--name", "box", "--", "bash", "-c",
                           R"(cp /usr/bin/curl $'/tmp/\e[2Jx'; /tmp/*x -s docs.example.test)"});
    watch.await("\\x1b[2Jx in box wants to connect to docs.example.test:80");
    watch.await("[q]uit: ");
    watch.type("y\n");
    watch.await("Allowed docs.example.test:80");
    const Outcome outcome = agent.finish();
    EXPECT_EQ(outcome.out, "public");
    EXPECT_THAT(outcome.err, testing::Not(HasSubstr("\x1b")));
}

} // namespace paddock::test
