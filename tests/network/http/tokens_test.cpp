#include "core/base/sys/sockets.h"
#include "core/network/http/token_meter.h"
#include "tests/network/http/http_test.h"

#include <csignal>

namespace paddock::test {
namespace {

/// The same in pieces of any size.
std::uint64_t metered(std::string_view reply, bool isEventStream)
{
    const auto whole = http::TokenMeter(isEventStream).feed(reply);
    for (const std::size_t size : {1U, 2U, 7U}) {
        http::TokenMeter meter(isEventStream);
        std::uint64_t total = 0;
        for (std::size_t at = 0; at < reply.size(); at += size)
            total += meter.feed(reply.substr(at, size));
        EXPECT_EQ(total, whole) << size;
    }
    return whole;
}

TEST(TokenMeter, CountsEachApiOnceWithItsCachedInput)
{
    EXPECT_EQ(metered(R"(event: message_start
data: {"message":{"usage":{"input_tokens":1,"cache_creation_input_tokens":20,"cache_read_input_tokens":300,
data: "cache_creation":{"ephemeral_5m_input_tokens":20},"output_tokens":2}}}

: a comment with " and {

data: {"type":"message_delta","usage":{"input_tokens":1,"output_tokens":4000}}

)",
                      true),
              4321U);
    EXPECT_EQ(metered(R"({"content": [], "usage": {"input_tokens": 1, "output_tokens": 20}})", false), 21U);
    EXPECT_EQ(
        metered(
            "data: {\"response\":{\"usage\":null}}\r\n\r\n"
            R"(data: {"response":{"usage":{"input_tokens":100,"input_tokens_details":{"cached_tokens":90},)"
            R"("output_tokens":20,"output_tokens_details":{"reasoning_tokens":5},"total_tokens":120}}})",
            true),
        120U);
    EXPECT_EQ(
        metered(R"(data: {"usage":{"prompt_tokens":100,"cache_read_input_tokens":90,"completion_tokens":3}})"
                "\n\ndata: [DONE]\n\n",
                true),
        103U);
    EXPECT_EQ(metered(R"([{"usageMetadata":{"promptTokenCount":9,"totalTokenCount":9}},
        {"usageMetadata":{"promptTokenCount":9,"cachedContentTokenCount":5,"thoughtsTokenCount":2,"totalTokenCount":15}}])",
                      false),
              15U);
}

TEST(TokenMeter, IsNotMisledByWhatTheModelWrites)
{
    EXPECT_EQ(metered(R"({"content":[{"text":"\\\"},\"usage\":{\"input_tokens\":900}\\"},
        {"input":{"usage":{"input_tokens":800}}}],"metadata":{"usage":{"total_tokens":700}},
        "usage":{"input_tokens":3,"output_tokens":-5,"total_tokens":"600"}})",
                      false),
              3U);
    EXPECT_EQ(metered(R"({"usage":{"total_tokens":99999999999999999999999}})", false), 1'000'000'000U);
}

class Tokens : public HttpTest {
protected:
    Tokens()
    {
        serve(R"(
import gzip
def handle(r):
    if r.headers.get("Upgrade"):
        r.begin(101, {"Connection": "Upgrade", "Upgrade": "websocket"})
        while frame := r.rfile.read(8):
            r.wfile.write(b"\x8a\x02hi" if frame[0] == 0x89 else
                          b'\x01\x15{"response":{"usage":\x89\x00\x80\x15{"total_tokens":60}}}')
        return True
    if "silent" in r.path:
        return r.reply("{}")
    events = [b'data: {"message":{"usage":{"input_tokens":50,"output_tokens":1}}}\n\n', b'data: {"usage":{"output_tokens":10}}\n\n']
    if "gzip" in r.headers.get("Accept-Encoding", "") or "rude" in r.path:
        return r.reply(gzip.compress(b"".join(events)), 200, {"Content-Encoding": "gzip"})
    return r.stream(events, 200, {"Content-Type": "text/event-stream"})
)");
    }

    static constexpr const char* ask =
        "ask() { code --compressed -d {} -H 'anthropic-version: 1' $API${1-/v1/messages}; }\n";

    void awaitTokens(int count) const
    {
        EXPECT_TRUE(eventually([&] { return listed("box")["tokens"] == count; })) << listed("box")["tokens"];
    }
};

TEST_F(Tokens, AreCountedForModelsAloneAndAddUpOverRuns)
{
    trust(rule("allow"));
    EXPECT_EQ(output(std::string(ask) + "ask; ask /v1/chat/completions; ask /v1/messages/count_tokens; "
                                        "code -d {} $API/v1/messages"),
              "200 200 200 200 ");
    EXPECT_EQ(listed("box")["tokens"], 120);
    succeed({"start", "box"});
    awaitTokens(240);
    EXPECT_EQ(listed("box")["tokens_reported"], false);
}

TEST_F(Tokens, TheLimitHoldsTheNextRequestUntilItIsRaisedOrRefused)
{
    trust(std::string(secretTable) + "[limits]\ntokens = 100\n");
    auto agent = begin(std::string(ask) + "ask; ask; code $API/other; ask; ask; ask; ask; echo end");
    agent.await("200 200 200 ");
    const Json request = awaitRequest();
    EXPECT_EQ(request["kind"], "limit");
    EXPECT_EQ(request["target"], "tokens=200");
    EXPECT_EQ(arrived().size(), 3U);
    succeed({"approve", request["id"]});
    agent.await("200 200 ");

    EXPECT_EQ(awaitRequest()["target"], "tokens=400");
    succeed({"deny", awaitRequest()["id"]});
    agent.await("403 ");
    EXPECT_EQ(arrived().size(), 5U);

    // A higher limit lets a waiting request go, with no answer.
    EXPECT_EQ(listed("box")["tokens"], 240);
    awaitRequest();
    EXPECT_THAT(succeed({"limits", "box", "--tokens", "none"}), HasSubstr("tokens"));
    agent.await("200 end");
    agent.finish();
    EXPECT_EQ(listed("box")["tokens"], 300);
}

TEST_F(Tokens, WhatCannotBeCountedIsRefusedOrNamed)
{
    trust(rule("allow"));
    EXPECT_EQ(output(std::string(ask) + "ask /rude/responses; ask /silent/responses; ask; ask",
                     {"--tokens", "60", "--no-ask"}),
              "502 200 200 403 ");
    EXPECT_THAT(listed("box")["notices"].dump(), HasSubstr("did not say how many it used"));
    EXPECT_THAT(paddock({"limits", "box", "--tokens", "0"}).err, HasSubstr("from 1"));
}

TEST_F(Tokens, EachMessageOfAWebSocketIsCountedAndHeld)
{
    trust(rule("allow") + "[limits]\ntokens = 100\n");
    project.write("socket_client.py", R"(
import socket, ssl
s = ssl.create_default_context().wrap_socket(socket.create_connection(("api.example.test", 443)), server_hostname="api.example.test")
s.sendall(b"GET /v1/responses HTTP/1.1\r\nHost: api.example.test\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n")
f = s.makefile("rb")
while f.readline() != b"\r\n": pass
for kind in b"\x81\x81\x89\x81\x81\x81":
    try:
        s.sendall(bytes([kind]) + b"\x82\0\0\0\0hi")
        print(len(f.read(4 if kind == 0x89 else 48)), end=" ", flush=True)
    except OSError:
        print(0, end=" ", flush=True)
)");
    auto agent = begin("python3 socket_client.py");
    agent.await("48 48 4 ");
    const Json request = awaitRequest();
    EXPECT_EQ(listed("box")["tokens"], 120);
    succeed({"approve", request["id"]});
    agent.await("48 48 ");
    succeed({"deny", awaitRequest()["id"]});
    EXPECT_EQ(agent.finish().out, "48 48 4 48 48 0 ");
    EXPECT_EQ(listed("box")["tokens"], 240);
}

TEST_F(Tokens, AreCountedOnceAndStayLimitedAcrossDaemons)
{
    trust(rule("allow") + "[limits]\ntokens = 150\n");
    succeed({"run", "--detach", "--name", "box", "--", "bash", "-c",
             std::string(prelude) + ask +
                 "ask; until [ -e /tmp/go ]; do sleep 0.05; done; ask; ask; ask; sleep 1000"});
    awaitTokens(60);
    const auto killDaemon = [&] {
        const auto socket = must(sys::connectUnix(paddockHome.path("state/run/api.sock")));
        const pid_t daemon = must(sys::peerCredentials(socket.get())).pid;
        ::kill(daemon, SIGKILL);
        EXPECT_TRUE(eventually(
            [&] { return outside("grep -qv ') Z' /proc/" + std::to_string(daemon) + "/stat").status != 0; }));
    };
    killDaemon();
    EXPECT_EQ(outside("cd $PADDOCK_HOME/state/workspaces/sandboxes/*/temporary/tmp && touch go").status, 0);
    EXPECT_TRUE(eventually([&] { return arrived().size() == 3; }));
    for (int round = 0; round < 2; ++round) {
        EXPECT_EQ(awaitRequest()["target"], "tokens=300");
        EXPECT_EQ(listed("box")["tokens"], 180);
        killDaemon();
    }
    EXPECT_EQ(arrived().size(), 3U);
}

TEST_F(Tokens, ThoseThatTheAgentReportsHoldItsNextTurn)
{
    trust("[limits]\ntokens = 100\n");
    auto agent = begin(R"(for turn in 1 2 3 4 5; do
        echo "{\"prompt\": \"$turn\"}" | paddock-ask report working; echo turn $turn
        echo '{"tokens": 60}' | paddock-ask report waiting; done)");
    const Json request = awaitRequest();
    EXPECT_EQ(request["target"], "tokens=200");
    EXPECT_EQ(listed("box")["tokens"], 120);
    succeed({"approve", request["id"]});
    agent.await("turn 4");
    succeed({"deny", awaitRequest()["id"]});
    const Outcome outcome = agent.finish();
    EXPECT_THAT(outcome.out, Not(HasSubstr("turn 5")));
    EXPECT_THAT(outcome.err, HasSubstr("used up its limit on tokens"));
}

TEST_F(Tokens, ALimitThatNothingWouldCountIsRefusedAtTheStart)
{
    const Words limited{"--rm", "--agent", "aider", "--tokens", "100"};
    EXPECT_THAT(inside("echo ran", limited).err, HasSubstr("the limit on tokens cannot be held"));
    for (const std::string reporter : {"claude", "codex", "gemini", "opencode"}) {
        paddockHome.write("config/agents/mine.toml", "extends = '" + reporter + "'\ncommand = ['true']\n");
        succeed({"run", "--rm", "--agent", "mine", "--tokens", "100"});
    }
    environment["OPENAI_API_KEY"] = realKey;
    EXPECT_EQ(inside("echo ran", limited).out, "ran\n");
}

} // namespace
} // namespace paddock::test
