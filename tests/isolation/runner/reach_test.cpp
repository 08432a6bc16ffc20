// What a runner that its sandbox has taken over cannot reach.

#include "tests/isolation/runner/subverted_test.h"

#include "core/base/text/words.h"
#include "tests/support/cli/mock_server.h"

namespace paddock::test {

class Reach : public SubvertedTest {
protected:
    Reach()
    {
        // Uses numbers up, so that no process of the world has one that also exists in a runner's namespace.
        outside("for i in {1..300}; do (:); done");
        paddockHome.write("config/paddock.toml",
                          "version = 1\n[[network.http]]\nhost = \"api.example.test\"\naction = \"mock\"\n");
        openBoth();
    }

    void expectRefused(const Words& words, const std::string& error) const
    {
        SCOPED_TRACE(text::showCommand(words));
        Words control = words;
        control.insert(control.begin(), programs.path("paddock-runner"));
        EXPECT_EQ(Running(control, environment, project.path()).finish().out, "ok\n");
        EXPECT_EQ(succeed(subvert(words)), error + '\n');
    }

    void expectHidden(const std::string& path) const
    {
        expectRefused({"open", path}, "ENOENT");
        expectRefused({"climb", path}, "ENOENT");
    }

    Words linesOf(const std::string& script) const { return text::split(outside(script).out, '\n'); }
};

TEST_F(Reach, NotTheDaemonsFilesOrSockets)
{
    for (const char* file : {"run/websocket.json", "paddock.db", "authority-1.pem"})
        expectHidden(paddockHome.path(std::string("state/") + file));
    expectHidden(paddockHome.path("config/paddock.toml"));
    expectHidden(home.path(".gitconfig"));

    // A keeper hands its notes, and the helper's socket, to a daemon that connects.
    const Words sockets = linesOf("find $PADDOCK_HOME/state/run -type s");
    EXPECT_THAT(sockets, testing::Contains(testing::EndsWith("/api.sock")));
    EXPECT_THAT(sockets, testing::Contains(testing::HasSubstr("/keepers/")).Times(2));
    for (const auto& socket : sockets) {
        expectRefused({"connect", socket}, "ENOENT");
        expectRefused({"climb", socket}, "ENOENT");
    }
}

TEST_F(Reach, NotTheApisPort)
{
    const MockServer service("127.0.0.1", 0, "");
    const std::string other = std::to_string(service.port());
    // The runners are this daemon's own at first, and then adopted by one with another port.
    for (const bool adopted : {false, true}) {
        if (adopted) {
            ASSERT_EQ(
                Running({programs.path("paddock"), "daemon", "restart"}, environment, "/").finish().status,
                0);
        }
        const std::string url = must(text::decodeJson(paddockHome.read("state/run/websocket.json")))["url"];
        const std::string port = url.substr(url.rfind(':') + 1);
        expectRefused({"dial", "connect", "127.0.0.1", port}, "ENOSYS");
        for (const char* call : {"sendto", "sendmsg"})
            EXPECT_EQ(succeed(subvert({"dial", call, "127.0.0.1", port})), "ENOSYS\n") << call;
        for (const char* address : {"127.0.0.1", "0.0.0.0", "::ffff:127.0.0.1", "::ffff:0.0.0.0"}) {
            EXPECT_EQ(succeed(subvert({"dial", "keeper", address, port})), "EACCES\n") << address;
            EXPECT_EQ(succeed(subvert({"dial", "keeper", address, other})), "ok\n") << address;
        }
    }
}

#ifndef PADDOCK_SANITIZED
TEST_F(Reach, NotAllTheMemory)
{
    expectRefused({"map", "5"}, "ENOMEM");
    EXPECT_EQ(succeed(subvert({"map", "1"})), "ok\n");
}
#endif

TEST_F(Reach, NoProcessOutside)
{
    for (const std::string name :
         {"paddockd", "paddock-helper", "paddock-keeper", "paddock-runner", "paddock-init"}) {
        // Those of the two sandboxes. A spare's come and go.
        const Words pids = linesOf("pgrep -x " + name + " | head -2");
        EXPECT_THAT(pids, testing::Not(testing::IsEmpty())) << name;
        for (const auto& pid : pids) {
            expectRefused({"signal", pid}, "ESRCH");
            expectRefused({"open", "/proc/" + pid + "/status"}, "ENOENT");
        }
    }
    EXPECT_EQ(succeed(subvert({"open", "/proc/1/status"})), "ok\n");
}

TEST_F(Reach, NotASecondSandboxsFiles)
{
    const auto writtenBy = [&](const std::string& name) {
        succeed({"exec", name, "--", "sh", "-c", "mkdir notes && touch notes/of-" + name});
        return linesOf("find $PADDOCK_HOME/state -name of-" + name).at(0);
    };
    expectHidden(writtenBy("second"));
    EXPECT_EQ(succeed(subvert({"climb", writtenBy("box")})), "ok\n");
}

TEST_F(Reach, NoFileOfTheMachineThroughWhatItWasStartedWith)
{
    expectRefused({"change-own-program"}, "EROFS");
    expectRefused({"find-null-device"}, "ENODEV");
}

} // namespace paddock::test
