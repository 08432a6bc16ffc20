#include "tests/support/cli/cli_test.h"

#include "core/base/sys/files.h"
#include "core/base/sys/sockets.h"
#include "core/base/text/bytes.h"

#include <poll.h>

namespace paddock::test {

using testing::HasSubstr;

class Api : public CliTest {
protected:
    void SetUp() override { succeed({"daemon", "start"}); }

    sys::UniqueFd openSocket() const
    {
        return must(sys::connectUnix(paddockHome.path("state/run/api.sock")));
    }

    static Json exchange(const sys::UniqueFd& socket, const std::string& line)
    {
        ignore(sys::writeAll(socket.get(), line + '\n'));
        return nextMessage(socket);
    }

    static Json nextMessage(const sys::UniqueFd& socket)
    {
        std::string reply;
        for (char byte = 0; byte != '\n' && sys::waitFor(socket.get(), POLLIN, 30000) &&
                            ::read(socket.get(), &byte, 1) == 1;)
            reply += byte;
        return must(text::decodeJson(reply));
    }
};

TEST_F(Api, BadRequestsGetTypedErrorsAndTheConnectionGoesOn)
{
    const auto socket = openSocket();
    const auto codeOf = [&](const std::string& line) { return exchange(socket, line)["error"]["code"]; };
    const auto request = [](const std::string& method, const std::string& params) {
        return R"({"jsonrpc":"2.0","id":1,"method":")" + method + R"(","params":)" + params + "}";
    };
    EXPECT_EQ(codeOf("{nonsense"), -32700);
    EXPECT_EQ(codeOf(std::string(100000, '[') + std::string(100000, ']')), -32700);
    EXPECT_EQ(codeOf("[]"), -32600);
    EXPECT_EQ(codeOf(R"({"id":1,"method":5})"), -32600);
    EXPECT_EQ(codeOf(request("no.such", "{}")), -32601);
    for (const char* params :
         {"{}", "[1]", "7", R"({"sandbox":5})", R"({"sandbox":"a\u0000"})", R"({"sandbox":"a","extra":1})"})
        EXPECT_EQ(codeOf(request("sandbox.get", params)), -32602) << params;
    EXPECT_EQ(exchange(socket, request("sandbox.get", R"({"sandbox":"a"})"))["error"]["data"]["type"],
              "not-found");
    EXPECT_EQ(exchange(socket, request("daemon.status", "{}"))["result"]["api"], 1);

    EXPECT_EQ(exchange(socket, std::string(17 << 20, ' '))["error"]["data"]["type"], "limit");
    EXPECT_EQ(paddock({"daemon", "status"}).status, 0);
}

TEST_F(Api, AStopThatFollowsACreateWithoutWaitingEndsThatSandbox)
{
    const auto request = [](int id, const char* method, const Json& params) {
        return Json{{"jsonrpc", "2.0"}, {"id", id}, {"method", method}, {"params", params}}.dump();
    };
    const auto create = [&](const std::string& folder) {
        return request(
            1, "sandbox.create",
            {{"name", "box"}, {"idle", true}, {"context", {{"cwd", folder}, {"env", environment}}}});
    };
    const auto socket = openSocket();
    const auto stopAfter = [&](const std::string& first) {
        const Json reply = exchange(socket, first + '\n' + request(2, "sandbox.stop", {{"sandbox", "box"}}));
        const Json other = nextMessage(socket);
        return reply["id"] == 2 ? reply : other;
    };
    EXPECT_EQ(stopAfter(create(home.path("absent")))["error"]["data"]["type"], "not-found");
    EXPECT_EQ(stopAfter(create(project.path()))["result"]["name"], "box");
    for (const Json& sandbox : json({"ls", "--json"}))
        EXPECT_EQ(sandbox["state"], "stopped");
}

TEST_F(Api, TheWebSocketNeedsTheTokenAndRefusesAnyOrigin)
{
    EXPECT_EQ(must(sys::statAt(AT_FDCWD, paddockHome.path("state/run/websocket.json"))).st_mode & 0777,
              0600U);
    const Json address = must(text::decodeJson(paddockHome.read("state/run/websocket.json")));
    const std::string url = address["url"];
    ASSERT_TRUE(url.starts_with("ws://127.0.0.1:"));
    const auto statusWith = [&](const std::string& headers) {
        return outside(
                   "exec 3<>/dev/tcp/127.0.0.1/" + url.substr(url.rfind(':') + 1) +
                   R"(; printf 'GET / HTTP/1.1\r\nHost: 127.0.0.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n)"
                   R"(Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n)" +
                   headers + R"(\r\n' >&3; read -r _ status _ <&3; echo -n $status)")
            .out;
    };
    const std::string token = "Authorization: Bearer " + address.value("token", "");
    EXPECT_EQ(statusWith(token + "\\r\\n"), "101");
    EXPECT_EQ(statusWith(""), "401");
    EXPECT_EQ(statusWith(token + "0\\r\\n"), "401");
    EXPECT_EQ(statusWith(token + "\\r\\norigin: http://127.0.0.1\\r\\n"), "403");
    EXPECT_EQ(statusWith(token + "\\r\\nOrigin:\\r\\n"), "403");
}

TEST_F(Api, ASubscriberThatStopsReadingStallsNobodyAndMissesNothing)
{
    succeed({"run", "--detach", "--name", "box"});
    auto subscriber = connectApi();
    must(subscriber.call("events.subscribe", {{"sandbox", "box"}}));
    succeed({"exec", "box", "--", "bash", "-c",
             "long=$(printf %020000d 0); for i in $(seq 200); do /bin/true $long; done"});
    succeed({"stop", "box"});

    std::int64_t seen = 0;
    bool stopped = false;
    subscriber.onNotification([&](const std::string&, const Json& batch) {
        for (const Json& event : batch["events"]) {
            EXPECT_EQ(event["seq"], ++seen);
            stopped = event["kind"] == "stop";
        }
    });
    while (!stopped)
        must(subscriber.dispatch());
    EXPECT_GT(seen, 400);
}

TEST_F(Api, TheLastScreenOutlivesTheDaemon)
{
    succeed({"run", "--detach", "--name", "box", "--", "echo", "last words"});
    ASSERT_TRUE(eventually([&] { return listed("box")["state"] == "stopped"; }));
    succeed({"daemon", "stop"});
    const Json attached = must(connectApi().call("session.attach", {{"session", listed("box")["session"]}}));
    EXPECT_THAT(text::fromBase64(attached.value("screen", "")).value_or(""), HasSubstr("last words"));
    EXPECT_EQ(attached["exit"]["exit_code"], 0);
}

} // namespace paddock::test
