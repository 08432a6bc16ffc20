#include "tests/features/ask/asking_test.h"

#include "core/api/mcp/server.h"

namespace paddock::test {
namespace {

std::string toolCall(int id, const std::string& name, const Json& arguments)
{
    const Json params{{"name", name}, {"arguments", arguments}, {"_meta", {{"progressToken", "p"}}}};
    return Json{{"jsonrpc", "2.0"}, {"id", id}, {"method", "tools/call"}, {"params", params}}.dump() + '\n';
}

class McpProtocol : public testing::Test {
protected:
    mcp::Tool slowTool()
    {
        return {"slow", "Waits", R"({"type": "object", "required": ["words"],
                    "properties": {"words": {"type": "array", "items": {"type": "string"}}}})",
                false, [this](const Json&, const mcp::Respond& respond) {
                    answers.push_back(respond);
                    return [this] { ++cancelled; };
                }};
    }
    Json replyTo(const std::string& line)
    {
        sent.clear();
        server->receive(line);
        return sent.empty() ? Json() : sent.front();
    }

    std::vector<Json> sent;
    std::vector<mcp::Respond> answers;
    int cancelled = 0;
    std::unique_ptr<mcp::Server> server =
        std::make_unique<mcp::Server>(mcp::Description{"test", "1", "", {slowTool()}, 1024, 2},
                                      [this](const std::string& line) { sent.push_back(Json::parse(line)); });
};

TEST_F(McpProtocol, AgreesOnAVersionWhateverThePieces)
{
    for (const char byte :
         std::string(R"({"id":1,"method":"initialize","params":{"protocolVersion":"2024-11-05"}})"
                     "\r\n"))
        server->receive({&byte, 1});
    EXPECT_EQ(sent.at(0)["result"]["protocolVersion"], "2024-11-05");
    EXPECT_EQ(replyTo(R"({"id":2,"method":"initialize","params":{"protocolVersion":"3000"}})"
                      "\n")["result"]["protocolVersion"],
              "2025-11-25");
    EXPECT_TRUE(replyTo(R"({"method":"notifications/initialized"})"
                        "\n")
                    .is_null());
}

TEST_F(McpProtocol, BadMessagesGetErrorsAndTheSessionGoesOn)
{
    const std::vector<std::pair<std::string, int>> cases{
        {"{", -32700},
        {"[]", -32600},
        {"7", -32600},
        {R"({"id":[],"method":"ping"})", -32600},
        {std::string(2000, ' ') + "{}", -32600},
        {R"({"id":1,"method":"nope"})", -32601},
        {R"({"id":1,"method":"tools/call","params":3})", -32602}};
    for (const auto& [line, code] : cases) {
        EXPECT_EQ(replyTo(line + '\n')["error"]["code"], code) << line;
        EXPECT_EQ(sent.size(), 1U);
    }
    for (const char* arguments :
         {"{}", "[1]", R"({"words":"a"})", R"({"words":[1]})", R"({"words":[],"x":1})"})
        EXPECT_EQ(replyTo(toolCall(1, "slow", Json::parse(arguments)))["result"]["isError"], true)
            << arguments;
    EXPECT_TRUE(answers.empty());
    EXPECT_EQ(replyTo(R"({"id":"a","method":"ping"})"
                      "\n")["result"],
              Json::object());
}

TEST_F(McpProtocol, CallsOverlapReportProgressAndCanBeCancelled)
{
    const Json arguments{{"words", Json::array({"a"})}};
    server->receive(toolCall(1, "slow", arguments) + toolCall(2, "slow", arguments));
    EXPECT_EQ(replyTo(toolCall(3, "slow", arguments))["result"]["isError"], true);
    replyTo(R"({"method":"notifications/cancelled","params":{"requestId":1}})"
            "\n");
    EXPECT_EQ(cancelled, 1);
    server->reportProgress("soon");
    for (const auto& answer : answers)
        answer({"done"});
    ASSERT_EQ(sent.size(), 2U);
    EXPECT_EQ(sent[0]["method"], "notifications/progress");
    EXPECT_EQ(sent[1]["id"], 2);

    server->receive(toolCall(4, "slow", arguments));
    server.reset();
    answers.back()({"too late"});
    EXPECT_EQ(cancelled, 2);
    EXPECT_EQ(sent.size(), 2U);
}

using McpInside = AskingTest;

TEST_F(McpInside, ToolsAskTheUserAndTellTheAgent)
{
    startBox();
    Running server = ask({"mcp"});
    server.type(toolCall(1, "request_host", {{"target", "docs.example.test"}, {"reason", "why"}}));
    const Json request = awaitRequest();
    EXPECT_EQ(request["reason"], "why");
    server.type(toolCall(2, "what_is_allowed", Json::object()));
    server.await("You are in the Paddock sandbox box");
    server.type(R"({"method":"notifications/cancelled","params":{"requestId":1}})"
                "\n");
    succeed({"deny", oneWith(0)["id"], "--note", "too late"});
    server.type(toolCall(3, "recent_denials", Json::object()));
    server.await("too late");
    server.type(
        toolCall(4, "run_on_host", {{"command", Words{"echo", std::string("a\0b", 3)}}, {"reason", "x"}}));
    server.await("NUL");

    server.type(toolCall(5, "run_on_host", {{"command", Words{"echo", "outside"}}, {"reason", "x"}}));
    server.closeInput();
    succeed({"approve", awaitRequest()["id"]});
    server.await(R"(Exit status: 0\noutside\n)");
    EXPECT_EQ(server.finish().status, 0);
}

} // namespace
} // namespace paddock::test
