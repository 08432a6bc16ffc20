#include "tests/network/http/http_test.h"
#include "tests/support/cli/mock_server.h"
#include "tests/support/world/world.h"

namespace paddock::test {
namespace {

using HttpRules = HttpTest;

TEST_F(HttpRules, TheFirstMatchWinsAndTheRestGetsTheDefault)
{
    trust("default = 'deny'\n" + rule("deny", "path = '/repos/acme/vault/**'") +
          rule("allow", "methods = ['GET']\npath = '/repos/acme/**'"));
    EXPECT_EQ(
        output(
            "code $API/repos/acme/app $API/repos/acme/app -o /dev/null; code $API/repos/acme/vault/x;"
            "code -d x $API/repos/acme/app; code $API/repos/other; code http://api.example.test/repos/acme/a;"
            "code http://api.example.test/x"),
        "200 200 403 403 403 200 403 ");
    EXPECT_THAT(arrived(), ElementsAre("GET /repos/acme/app", "GET /repos/acme/app", "GET /repos/acme/a"));
    EXPECT_EQ(server->requests()[0]["connection"], server->requests()[1]["connection"]);

    const auto seen = events("box", "http");
    ASSERT_EQ(seen.size(), 7U);
    EXPECT_EQ(seen[0]["verdict"], "allow");
    EXPECT_EQ(seen[0]["status"], 200);
    EXPECT_EQ(seen[0]["received"], 5);
    EXPECT_EQ(seen[0]["process"], "curl");
    EXPECT_EQ(seen[2]["verdict"], "deny");
    EXPECT_EQ(seen[2]["rule"], "deny api.example.test/repos/acme/vault/** (paddock.toml line 6)");
    EXPECT_EQ(seen[3]["rule"], "default: deny");
}

TEST_F(HttpRules, ADenyOfTheHostWinsOverThem)
{
    trust("deny = ['api.example.test:443']\n" + rule("allow"));
    EXPECT_EQ(output("code $API/a; code http://api.example.test/b"), "000 200 ");
    EXPECT_THAT(arrived(), ElementsAre("GET /b"));
}

TEST_F(HttpRules, WhatIsMatchedIsWhatIsSent)
{
    trust("default = 'deny'\n" + rule("deny", "path = '/open/admin/**'") +
          rule("allow", "path = '/open/**'"));
    EXPECT_EQ(output("for p in /open/../shut /open/%2e%2E/shut /open//admin /open/%61dmin/ /open/..%2fshut "
                     "'/open/admin;x' /open/admin%2Fx '/shut/../open/./%61?q=../%2e' /open/a%2fb; do "
                     "code --path-as-is $API$p; done; code -H 'X-HTTP-Method-Override: DELETE' $API/open"),
              "403 403 403 403 400 400 400 200 200 400 ");
    EXPECT_THAT(arrived(), ElementsAre("GET /open/a?q=../%2e", "GET /open/a%2Fb"));
}

TEST_F(HttpRules, AmbiguousFramingAndHugeHeadersAreRefused)
{
    trust(rule("allow"));
    project.write("raw.py", R"(
import socket
for rest in ["Content-Length: 5\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n", "X: " + "x" * 70000 + "\r\n\r\n",
             "Transfer-Encoding: chunked\r\n\r\nzzz\r\n", "X: " + "x" * 60000 + "\r\nContent-Length: 2\r\n\r\nok"]:
    s = socket.create_connection(("api.example.test", 80))
    s.sendall(("POST /a HTTP/1.1\r\nHost: api.example.test\r\n" + rest).encode())
    print(s.recv(100).split()[1].decode(), end=" ")
)");
    EXPECT_EQ(output("python3 raw.py"), "400 431 400 200 ");
    EXPECT_THAT(arrived(), ElementsAre("POST /a"));
}

TEST_F(HttpRules, RatesAndBudgetsAnswer429AndSayHowToAsk)
{
    trust(rule("allow", "path = '/rate'\nrate = '2/hour'") + rule("allow", "rate = '1/run'"));
    const auto out = output("for p in rate rate rate pay pay; do code $API/$p; done; curl -si $API/rate");
    EXPECT_THAT(out, testing::StartsWith("200 200 429 200 429 HTTP/1.1 429"));
    EXPECT_THAT(out, HasSubstr("Retry-After: 3"));
    const Json body = must(text::decodeJson(out.substr(out.find('{'))));
    EXPECT_EQ(body["error"]["type"], "rate");
    EXPECT_THAT(body["how_to_ask"].get<std::string>(),
                HasSubstr("paddock-ask http GET https://api.example.test/rate"));
    EXPECT_EQ(arrived().size(), 3U);
}

TEST_F(HttpRules, AnAgentCanAskPastTheDefaultButNotPastADenyRule)
{
    trust("default = 'deny'\n" + rule("deny", "path = '/never'"));
    auto agent =
        begin("code -d x $API/send; paddock-ask http POST $API/never --reason r >&2 || echo -n 'no ';"
              "paddock-ask http POST $API/send --reason r >&2; code -d x $API/send; code -d x $API/other");
    const Json request = awaitRequest();
    EXPECT_EQ(request["target"], "POST https://api.example.test/send");
    succeed({"approve", request["id"], "--for", "run"});
    EXPECT_EQ(agent.finish().out, "403 no 200 403 ");
}

TEST_F(HttpRules, AskShowsTheBodyAndSendsOnlyWhatWasApproved)
{
    trust(secretTable + rule("allow", "methods = ['GET']") + rule("ask"));
    auto agent =
        begin("code $API/inbox; for to in ada eve; do code -H \"X-Api-Key: $KEY\" -d to=$to "
              "-H 'Transfer-Encoding: chunked' -H 'Expect: 100-continue' \"$API/send?now=1\"; echo; done");
    const Json first = awaitRequest();
    EXPECT_EQ(first["kind"], "http");
    EXPECT_EQ(first["target"], "POST https://api.example.test/send?now=1");
    EXPECT_EQ(first["text"], "to=ada");
    EXPECT_THAT(first.dump(), Not(HasSubstr(realKey)));
    EXPECT_THAT(arrived(), ElementsAre("GET /inbox"));
    succeed({"approve", first["id"]});
    agent.await("200 200 \n");

    const Json second = awaitRequest();
    EXPECT_EQ(second["text"], "to=eve");
    succeed({"deny", second["id"]});
    EXPECT_EQ(agent.finish().out, "200 200 \n403 \n");
    ASSERT_EQ(arrived().size(), 2U);
    EXPECT_EQ(server->requests()[1]["body"], "to=ada");
    EXPECT_EQ(server->requests()[1]["headers"]["x-api-key"], realKey);
}

TEST_F(HttpRules, ALateYesServesOnlyTheSameBody)
{
    trust(rule("ask"));
    auto agent =
        begin("curl -s -d one $API/send & read -r; kill $!; read -r; curl -s -d two $API/send & read -r;"
              "code -d one $API/send");
    const Json request = awaitRequest();
    agent.type("\n");
    ASSERT_TRUE(eventually([&] { return json({"pending", "--json"})[0]["waiting"] == 0; }));
    succeed({"approve", request["id"], "--for", "once"});
    agent.type("\n");
    EXPECT_EQ(awaitRequest()["text"], "two");
    EXPECT_EQ(agent.finish("\n").out, "200 ");
    ASSERT_EQ(arrived().size(), 1U);
    EXPECT_EQ(server->requests()[0]["body"], "one");
}

TEST_F(HttpRules, OneYesSendsOneOfSeveralIdenticalRequests)
{
    trust(rule("ask"));
    auto agent = begin("for n in 1 2 3; do code -d pay=5 $API/charge & done; wait");
    ASSERT_TRUE(eventually([&] { return awaitRequest()["waiting"] == 3; }));
    succeed({"approve", awaitRequest()["id"], "--for", "once"});
    EXPECT_THAT(agent.finish().out, HasSubstr("403"));
    EXPECT_THAT(arrived(), ElementsAre("POST /charge"));
}

TEST_F(HttpRules, WhatCannotBeShownOrAskedIsNotSent)
{
    trust(rule("ask"));
    EXPECT_EQ(output("for n in 65536 65537; do head -c $n /dev/zero | code --data-binary @- $API/a; done",
                     {"--no-ask"}),
              "403 413 ");
    EXPECT_THAT(arrived(), ElementsAre());
}

TEST_F(HttpRules, ChangeLiveAndEndWhatTheyNowForbid)
{
    serve("import time\ndef handle(r):\n  if r.path == '/slow':\n"
          "    return r.stream(p if p == 'first\\n' else time.sleep(600) for p in ['first\\n', ''])");
    const std::string docs = "allow = ['docs.example.test']\n";
    trust(docs + rule("allow"));
    auto agent = begin("curl -sN $API/slow; echo cut; code $API/slow; code $API/a;"
                       "curl -sN http://docs.example.test/slow; code http://docs.example.test/a");
    agent.await("first\n");
    trust(docs + rule("deny", "path = '/slow'") + rule("allow"));
    agent.await("cut\n403 200 first\n");
    trust(docs + "[[network.http]]\nhost = 'docs.example.test'\naction = 'deny'\n");
    agent.await("403 ");
}

TEST_F(HttpRules, MocksAnswerWithoutAnyServer)
{
    project.write("mocks/user.json", "{\"name\": \"Ada\"}");
    const std::string mock = "[[network.http]]\nhost = 'nowhere.example.test'\naction = 'mock'\n";
    trust(mock + "path = '/user'\nfile = 'mocks/user.json'\n" + mock + "path = '/link'\nfile = 'link'\n" +
          mock + "status = 201\nheaders = { Location = '/charges/7' }\nbody = 'made'\n");
    ASSERT_EQ(outside("ln -s ~/.gitconfig link").status, 0);
    EXPECT_EQ(output("U=https://nowhere.example.test; curl -s -w ' %{content_type} ' $U/user; code $U/link;"
                     "curl -s -d amount=5 -w ' %{http_code} %header{location}' $U/charges"),
              "{\"name\": \"Ada\"} application/json 500 made 201 /charges/7");
    const Json event = events("box", "http").back();
    EXPECT_EQ(event["mocked"], true);
    EXPECT_EQ(event["body"], "amount=5");
}

TEST_F(HttpRules, ThePretendInboxAnswersFromAnotherSandbox)
{
    project.write("inbox.py",
#include "inbox.py.inc"
    );
    project.write("paddock.toml",
#include "paddock.toml.inc"
    );
    succeed({"trust"});
    EXPECT_THAT(inside("curl -s https://mail.example.com/messages").out, HasSubstr("is not running"));
    auto inbox = start({"run", "--name", "inbox", "--", "python3", "inbox.py"});
    inbox.await("listens");
    const auto out = output(R"(U=https://mail.example.com; curl -s $U/messages/1 $U/messages/2
        code -d '{"to": "ada@example.com", "subject": "Re: Lunch", "text": "Yes"}' $U/send; code -d '{' $U/send
        curl -s $U/sent)");
    EXPECT_THAT(out, HasSubstr("Invoice 1042"));
    EXPECT_THAT(out, HasSubstr("202 400 [{\"to\": \"ada@example.com\""));
    EXPECT_EQ(events("box", "http").back()["verdict"], "mock");
}

TEST_F(HttpRules, ADryRunReadsAndRecordsWritesWithoutSendingThem)
{
    trust(rule("deny", "path = '/never'") + rule("ask", "methods = ['DELETE']") + rule("allow"));
    EXPECT_EQ(output("code $API/a; code -d pay=5 $API/b; code -X DELETE $API/c; code -d x $API/never;"
                     "code -H 'Connection: Upgrade' -H 'Upgrade: websocket' $API/socket",
                     {"--dry-run"}),
              "200 200 200 403 403 ");
    succeed({"exec", "box", "--", "curl", "-s", "-d", "again", "https://api.example.test/b"});
    EXPECT_THAT(arrived(), ElementsAre("GET /a"));
    const Json write = events("box", "http").at(1);
    EXPECT_EQ(write["dry_run"], true);
    EXPECT_EQ(write["body"], "pay=5");

    EXPECT_EQ(inside("curl -s -d pay=5 $API/b").out, "hello");
    trust("");
    EXPECT_THAT(inside("true", {"--rm", "--dry-run"}).err, HasSubstr("holds nothing back"));
}

TEST_F(HttpRules, APrivateAddressStillNeedsItsOwnDecision)
{
    const std::string intranet = "[[network.http]]\nhost = 'intranet.example.test'\naction = 'allow'\n";
    const MockServer lan(lanAddress, 80, "inside");
    trust(intranet);
    EXPECT_EQ(output("code http://intranet.example.test/", {"--no-ask"}), "403 ");
    EXPECT_EQ(lan.connections(), 0);
    auto agent = start({"run", "--rm", "--", "curl", "-s", "http://intranet.example.test/"});
    succeed({"approve", awaitRequest()["id"]});
    EXPECT_EQ(agent.finish().out, "inside");
}

using HttpByAddress = HttpTest;

TEST_F(HttpByAddress, DiallingAHostsAddressDoesNotPassItsRulesBy)
{
    trust("default = 'log'\ndeny = ['other.example.test']\n" + rule("deny"));
    EXPECT_EQ(output(std::string("for host in api other docs; do for to in https:443 http:80; do "
                                 "code --resolve $host.example.test:${to#*:}:") +
                     publicAddress + " ${to%:*}://$host.example.test/$host; done; done"),
              "000 000 000 000 200 200 ");
    EXPECT_THAT(arrived(), ElementsAre("GET /docs", "GET /docs"));
}

} // namespace
} // namespace paddock::test
