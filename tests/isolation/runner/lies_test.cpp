// The daemon's guards against a runner that lies.

#include "tests/isolation/runner/subverted_test.h"

namespace paddock::test {

using testing::HasSubstr;

class Lies : public SubvertedTest {
protected:
    void expectOthersGoOn() const
    {
        EXPECT_EQ(listed("second")["state"], "running");
        EXPECT_EQ(succeed({"exec", "second", "--", "ls"}), "work-of-second\n");
        EXPECT_EQ(inside("echo new").out, "new\n");
    }

    void expectStalledOnlyItself(const std::string& lie) const
    {
        openBoth();
        Running stalled = start(subvert({lie}));
        ASSERT_TRUE(logs(lie));
        expectOthersGoOn();
        EXPECT_EQ(listed("box")["state"], "running");
        succeed({"stop", "box"});
        EXPECT_EQ(listed("box")["state"], "stopped");
        EXPECT_NE(stalled.finish().status, 0);
        EXPECT_EQ(succeed({"exec", "box", "--", "ls"}), "work-of-box\n");
    }
};

TEST_F(Lies, ThatBreakTheProtocolEndOnlyThatSandbox)
{
    openBoth();
    EXPECT_EQ(succeed(subvert({"nothing"})), "said\n");
    for (const auto& [lie, reason] : {std::pair{"malformed", "malformed message"},
                                      {"oversized", "message larger than"},
                                      {"padded", "a message past its limit"},
                                      {"descriptor", "a message past its limit"},
                                      {"stray-reply", "a reply to nothing"},
                                      {"second-presence", "a list of commands that cannot be right"},
                                      {"many-questions", "a question that cannot be asked now"},
                                      {"large-questions", "a question that cannot be asked now"}}) {
        SCOPED_TRACE(lie);
        EXPECT_THAT(paddock(subvert({lie})).err, HasSubstr(std::string("broke its protocol (") + reason));
        EXPECT_TRUE(eventually([&] { return listed("box")["state"] == "interrupted"; }));
        expectOthersGoOn();
        EXPECT_EQ(succeed({"exec", "box", "--", "ls"}), "work-of-box\n");
    }
}

TEST_F(Lies, SilenceStallsOnlyThatSandbox)
{
    expectStalledOnlyItself("silence");
}

TEST_F(Lies, HalfAMessageStallsOnlyThatSandbox)
{
    expectStalledOnlyItself("half-a-message");
}

TEST_F(Lies, EndlessReportsStallOnlyThatSandbox)
{
    expectStalledOnlyItself("endless-reports");
}

TEST_F(Lies, GetNoCertificateOrServiceThatNoRuleNames)
{
    paddockHome.write("config/paddock.toml", R"(version = 1
[network]
allow = ["docs.example.test"]
[[network.http]]
host = "api.example.test"
action = "mock"
service = "inbox:8025"
)");
    openBoth();
    Running inbox = start({"run", "--name", "inbox", "--", "python3", "-uc", R"(
import socket, time
held = [socket.create_server(("127.0.0.1", port)) for port in (8025, 8026)]
print("listening")
time.sleep(600))"});
    inbox.await("listening");

    for (const char* host : {"api.example.test", "docs.example.test"})
        succeed(subvert({"leaf", host}));
    EXPECT_TRUE(logs("api.example.test: given"));
    EXPECT_TRUE(logs("docs.example.test: TLS is not opened for docs.example.test"));

    succeed(subvert({"service", "inbox", "8025"}));
    succeed(subvert({"service", "inbox", "8026"}));
    succeed(subvert({"service", "second", "8025"}));
    EXPECT_TRUE(logs("inbox:8025: given"));
    EXPECT_TRUE(logs("inbox:8026: no rule names that sandbox"));
    EXPECT_TRUE(logs("second:8025: no rule names that sandbox"));
}

} // namespace paddock::test
