#include "core/base/sys/files.h"
#include "core/base/sys/runner_protocol.h"
#include "tests/supervisor/survival/survival_test.h"

#include <unistd.h>

namespace paddock::test {
namespace {

class Upgrade : public Survival {
protected:
    /// The daemon runs from a copy, which install() takes away.
    void startOldDaemon() const
    {
        const Outcome started =
            outside("set -e; cd " + m_installed.path() + "; ln -s " + program("paddock") + "-* .; cp " +
                    program("paddockd") + " .; ./paddockd --background >/dev/null");
        ASSERT_EQ(started.status, 0) << started;
    }
    void install() const { ASSERT_EQ(::unlink(m_installed.path("paddockd").c_str()), 0); }

    TempFolder m_installed;
};

TEST_F(Upgrade, TheNextCommandRestartsTheDaemonUnderAnAgent)
{
    startOldDaemon();
    Running agent = start(running("echo ready; cat"));
    agent.await("ready\n");
    const pid_t old = daemonPid();
    succeed({"ls"});
    EXPECT_EQ(daemonPid(), old);

    install();
    EXPECT_THAT(paddock({"daemon", "status"}).err, HasSubstr("earlier installation"));
    const Outcome listing = paddock({"ls"});
    EXPECT_THAT(listing.out, HasSubstr("running"));
    EXPECT_EQ(listing.err, "");
    EXPECT_NE(daemonPid(), old);
    const Outcome outcome = agent.finish("more\n");
    EXPECT_EQ(outcome.out, "ready\nmore\n");
    EXPECT_EQ(outcome.status, 0);
}

TEST_F(Upgrade, WaitsForAPool)
{
    startOldDaemon();
    succeed({"pool", "create", "warm", "--size", "1"});
    const pid_t old = daemonPid();
    install();
    EXPECT_THAT(paddock({"ls"}).err, HasSubstr("would cut short a pool"));
    succeed({"pool", "rm", "warm"});
    EXPECT_EQ(daemonPid(), old);
    EXPECT_TRUE(eventually([&] { return !paddock({"ls"}).err.contains("daemon"); }));
    EXPECT_NE(daemonPid(), old);
}

TEST_F(Upgrade, WaitsForAHostCommandAndForACall)
{
    startOldDaemon();
    launch(
        "paddock-ask run --reason test -- curl -s docs.example.test/told/outside docs.example.test/await/go "
        "&& tell ran; sleep 1000");
    succeed({"approve", awaitRequest()["id"]});
    ASSERT_TRUE(heard("outside"));
    auto api = connectApi();
    const pid_t old = daemonPid();
    install();
    EXPECT_THAT(paddock({"ls"}).err, HasSubstr("would cut short a host command"));
    release("go");
    ASSERT_TRUE(heard("ran"));

    std::optional<bool> answered;
    must(api.post(
        "sandbox.exec",
        {{"sandbox", "box"},
         {"capture", true},
         {"context", {{"cwd", project.path()}, {"env", environment}, {"umask", 022}}},
         {"command", {"curl", "-s", "docs.example.test/told/called", "docs.example.test/await/end"}}},
        [&](const Result<Json>& reply) { answered = reply.has_value(); }));
    ASSERT_TRUE(heard("called"));
    EXPECT_THAT(paddock({"ls"}).err, HasSubstr("would cut short another client's call"));
    release("end");
    while (!answered)
        must(api.dispatch());
    EXPECT_EQ(answered, true);
    EXPECT_EQ(daemonPid(), old);
    EXPECT_EQ(paddock({"ls"}).err, "");
    EXPECT_NE(daemonPid(), old);
}

TEST_F(Upgrade, ToAnotherProtocolWaitsForTheSandboxes)
{
    launch("sleep 1000");
    auto api = connectApi();
    const Json another{{"runner_protocol", sys::runnerProtocol + 1}};
    EXPECT_THAT(errorOf(api.call("daemon.restart", another)).message(), HasSubstr("cannot take over"));
    EXPECT_EQ(listed("box")["state"], "running");
    succeed({"stop", "box"});
    must(api.call("daemon.restart", another));
    EXPECT_FALSE(hasDaemon());
}

TEST_F(Upgrade, FromAReleaseWithoutRunnersWaitsForTheSandboxes)
{
    Running old({"/usr/bin/python3", "-c", R"(
import json, os, socket, sys
os.makedirs(os.path.dirname(sys.argv[1]))
listener = socket.socket(socket.AF_UNIX); listener.bind(sys.argv[1]); listener.listen()
print("ready", flush=True)
while True:
    stream = listener.accept()[0].makefile("rw")
    for call in map(json.loads, stream):
        print(call["method"], flush=True)
        status = dict(pid=1, version="0.0.1", api=1, running=int(not os.path.exists("done")), state="/")
        result = {"daemon.status": status, "sandbox.list": []}.get(call["method"], {})
        print(json.dumps(dict(id=call["id"], result=result)), file=stream, flush=True)
        if call["method"] == "daemon.stop":
            sys.exit()
)",
                 paddockHome.path("state/run/api.sock")},
                environment, home.path());
    old.await("ready\n");
    const Outcome refused = paddock({"daemon", "restart"});
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.err, HasSubstr("cannot take over"));
    EXPECT_THAT(paddock({"ls"}).err, HasSubstr("stays until they are done"));
    EXPECT_EQ(daemonPid(), old.pid());

    home.write("done", "");
    EXPECT_THAT(paddock({"ls"}).err, HasSubstr("run `paddock daemon restart`"));
    succeed({"daemon", "restart"});
    EXPECT_THAT(old.finish().out, testing::EndsWith("daemon.stop\n"));
    EXPECT_EQ(json({"daemon", "status", "--json"})["runner_protocol"], sys::runnerProtocol);
}

} // namespace
} // namespace paddock::test
