#include "tests/features/automation/automation_test.h"

namespace paddock::test {

class CapturedExec : public AutomationTest {
protected:
    void SetUp() override { succeed({"run", "--detach", "--name", "box", "--no-ask", "--memory", "64M"}); }

    Json run(const std::string& script, const Json& more = Json::object())
    {
        Json params = execParams("box", script);
        params.update(more);
        return call("sandbox.exec", params);
    }
    bool isSleeping() const { return paddock({"exec", "box", "--", "pgrep", "-x", "sleep"}).status == 0; }
};

TEST_F(CapturedExec, GivesWhatTheCommandLineGives)
{
    const std::string script = "printf 'out\\377'; echo err >&2; exit 3";
    Json result = run(script);
    EXPECT_EQ(result["stdout"], "out\xff");
    EXPECT_EQ(result["stderr"], "err\n");
    EXPECT_EQ(result["exit_code"], 3);
    Json printed = must(text::decodeJson(paddock({"exec", "box", "--json", "--", "sh", "-c", script}).out));
    printed["duration_ms"] = result["duration_ms"];
    EXPECT_EQ(result, printed);
}

TEST_F(CapturedExec, FeedsInputAndCutsLongOutput)
{
    EXPECT_EQ(run("wc -c", {{"input", std::string(300000, 'x')}})["stdout"], "300000\n");
    EXPECT_EQ(run("cat")["stdout"], "");
    const Json cut = run("seq 100000", {{"output_limit", 4}});
    EXPECT_EQ(cut["stdout"], "1\n2\n");
    EXPECT_EQ(cut["truncated"], true);
    EXPECT_EQ(run("seq 2", {{"output_limit", 4}})["truncated"], false);
}

TEST_F(CapturedExec, SaysWhyACommandFailed)
{
    const Json late = run("sleep 600", {{"timeout_ms", 50}});
    EXPECT_EQ(late["error"]["type"], "timeout");
    EXPECT_EQ(late["exit_code"], 124);
    EXPECT_EQ(run("kill -SEGV $$")["error"]["type"], "signal");
    EXPECT_EQ(run("exec tail /dev/zero")["error"]["type"], "out-of-memory");
    EXPECT_EQ(run("curl -s http://docs.example.test")["denials"][0]["target"], "docs.example.test:80");

    const Json missing = run("", {{"command", {"no-such-program"}}});
    EXPECT_EQ(missing["error"]["type"], "not-found");
    EXPECT_EQ(missing["exit_code"], 127);
    EXPECT_EQ(run("", {{"command", {"/etc/passwd"}}})["exit_code"], 126);
    EXPECT_EQ(errorOf(api.call("sandbox.exec", execParams("absent", "true"))).code(), Error::Code::Invalid);
}

TEST_F(CapturedExec, CancellingEndsTheCommandAndItsChildren)
{
    auto own = connectApi();
    std::optional<Error> answer;
    must(own.post("sandbox.exec", execParams("box", "sleep 600 & sleep 600"),
                  [&](const Result<Json>& reply) { answer = errorOf(reply); }));
    ASSERT_TRUE(eventually([&] { return isSleeping(); }));
    EXPECT_EQ(call("rpc.cancel", {{"id", 1}})["cancelled"], false) << "it is another client's call";
    EXPECT_TRUE(isSleeping());

    EXPECT_EQ(must(own.call("rpc.cancel", {{"id", 1}}))["cancelled"], true);
    ASSERT_TRUE(answer);
    EXPECT_EQ(answer->code(), Error::Code::Cancelled);
    EXPECT_TRUE(eventually([&] { return !isSleeping(); }));
    EXPECT_EQ(must(own.call("rpc.cancel", {{"id", 1}}))["cancelled"], false);
}

TEST_F(CapturedExec, EndsWhenItsClientGoes)
{
    {
        auto own = connectApi();
        must(own.post("sandbox.exec", execParams("box", "sleep 600")));
        ASSERT_TRUE(eventually([&] { return isSleeping(); }));
    }
    EXPECT_TRUE(eventually([&] { return !isSleeping(); }));
}

class Examples : public AutomationTest {};

TEST_F(Examples, Python)
{
    const auto outcome = outside("python3 " + home.write("try_it.py",
#include "python/try_it.py.inc"
                                                         ));
    EXPECT_EQ(outcome.out, "written 124 timeout\n42\n") << outcome;
    EXPECT_FALSE(project.has("answer.txt"));
    EXPECT_THAT(call("sandbox.list"), testing::IsEmpty());
}

TEST_F(Examples, JavaScript)
{
    const auto outcome = outside("node " + home.write("try_it.mjs",
#include "javascript/try_it.mjs.inc"
                                                      ));
    EXPECT_EQ(outcome.out, "started\ncancelled\n") << outcome;
    EXPECT_TRUE(eventually([&] { return call("sandbox.list").empty(); }));
}

} // namespace paddock::test
