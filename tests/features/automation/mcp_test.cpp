#include "tests/features/automation/automation_test.h"

#include <csignal>

namespace paddock::test {

/// `paddock mcp`, with its answers in a file that the test reads line by line.
class OutsideAgent : public AutomationTest {
protected:
    void serve(const std::string& options = "--no-ask")
    {
        home.write("answers", "");
        server.emplace(Words{"/bin/sh", "-c", "exec paddock mcp " + options + " > ~/answers"}, environment,
                       project.path());
        request("initialize", {{"protocolVersion", "2025-06-18"}});
    }
    int send(const std::string& method, const Json& params)
    {
        server->type(
            Json{{"jsonrpc", "2.0"}, {"id", ++lastId}, {"method", method}, {"params", params}}.dump() + '\n');
        return lastId;
    }
    Json request(const std::string& method, const Json& params)
    {
        const int id = send(method, params);
        Json answer;
        EXPECT_TRUE(eventually([&] {
            std::istringstream lines(home.read("answers"));
            for (std::string line; answer.is_null() && std::getline(lines, line);)
                if (const Json message = Json::parse(line, nullptr, false);
                    message.contains("id") && message["id"] == id)
                    answer = message;
            return !answer.is_null();
        }));
        return answer;
    }
    /// The tool's text, after "error: " if it failed.
    std::string use(const std::string& tool, const Json& arguments = Json::object())
    {
        Json answer = request("tools/call", {{"name", tool}, {"arguments", arguments}});
        if (answer.contains("error"))
            return "error: " + answer["error"].value("message", "");
        return (answer["result"]["isError"] == true ? "error: " : "") +
               answer["result"]["content"][0].value("text", "");
    }

    std::optional<Running> server;
    int lastId = 0;
};

TEST_F(OutsideAgent, RunsCodeAndLeavesItsChangesForReview)
{
    serve();
    const std::string sandbox = use("create_sandbox");
    const std::string spare = use("create_sandbox");
    use("write_file", {{"sandbox", sandbox}, {"path", "job.py"}, {"content", "print(6 * int(input()))"}});
    const Json result = Json::parse(
        use("run", {{"sandbox", sandbox}, {"command", "python3 job.py | tee out"}, {"input", "7"}}));
    EXPECT_EQ(result["stdout"], "42\n");
    EXPECT_EQ(Json::parse(use("read_file", {{"sandbox", sandbox}, {"path", "out"}}))["content"], "42\n");
    EXPECT_THAT(use("run", {{"sandbox", sandbox}, {"command", "sleep 600"}, {"timeout_seconds", 0.05}}),
                HasSubstr(R"("type":"timeout")"));
    EXPECT_THAT(use("close_sandbox", {{"sandbox", spare}}), HasSubstr("is gone"));

    EXPECT_EQ(server->finish().status, 0);
    EXPECT_EQ(listed(sandbox)["state"], "stopped");
    EXPECT_THAT(succeed({"diff", sandbox}), HasSubstr("job.py"));
    EXPECT_FALSE(project.has("job.py"));
}

TEST_F(OutsideAgent, CannotApproveWidenExportOrTouchTheUsersSandboxes)
{
    succeed({"run", "--detach", "--name", "users"});
    serve("--no-ask --allow docs.example.test");
    Words names;
    const Json listing = request("tools/list", Json::object());
    for (const Json& tool : listing["result"]["tools"])
        names.push_back(tool["name"]);
    EXPECT_THAT(names, testing::UnorderedElementsAre("create_sandbox", "list_sandboxes", "run", "write_file",
                                                     "read_file", "close_sandbox"));
    EXPECT_THAT(use("create_sandbox", {{"allow", {"other.example.test"}}}), testing::StartsWith("error"));
    EXPECT_THAT(use("run", {{"sandbox", "users"}, {"command", "true"}}), HasSubstr("no such sandbox"));
    EXPECT_THAT(use("close_sandbox", {{"sandbox", "users"}}), HasSubstr("no such sandbox"));

    const std::string sandbox = use("create_sandbox");
    const Json result = Json::parse(use(
        "run", {{"sandbox", sandbox}, {"command", "curl -s docs.example.test; curl -s other.example.test"}}));
    ASSERT_EQ(result["denials"].size(), 1U);
    EXPECT_EQ(result["denials"][0]["target"], "other.example.test:80");

    server->signal(SIGTERM);
    EXPECT_EQ(server->finish().status, 0);
    EXPECT_TRUE(listed(sandbox).is_null());
    EXPECT_EQ(listed("users")["state"], "running");
}

TEST_F(OutsideAgent, CancelsACommandInAPooledSandbox)
{
    succeed({"pool", "create", "warm", "--size", "1"});
    serve("--pool warm");
    const std::string sandbox = use("create_sandbox");
    EXPECT_THAT(sandbox, testing::StartsWith("warm-"));
    const auto isSleeping = [&] {
        return paddock({"exec", sandbox, "--", "pgrep", "-x", "sleep"}).status == 0;
    };
    const int id = send("tools/call",
                        {{"name", "run"}, {"arguments", {{"sandbox", sandbox}, {"command", "sleep 600"}}}});
    ASSERT_TRUE(eventually(isSleeping));
    server->type(
        Json{{"jsonrpc", "2.0"}, {"method", "notifications/cancelled"}, {"params", {{"requestId", id}}}}
            .dump() +
        '\n');
    EXPECT_TRUE(eventually([&] { return !isSleeping(); }));
}

} // namespace paddock::test
