#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "tests/supervisor/survival/survival_test.h"

#include <csignal>

namespace paddock::test {
namespace {

/// What `seq` prints.
std::string numbersUpTo(int last)
{
    std::string lines;
    for (int number = 1; number <= last; ++number)
        lines += std::to_string(number) + '\n';
    return lines;
}

TEST_P(Succession, ATerminalKeepsItsScreenItsKeysAndItsSize)
{
    Running shell =
        start(running("echo before; read -r word; echo \"got $word\"; read -r; stty size; exit 7"),
              Running::Streams::Terminal);
    shell.await("before");
    Running viewer = start({"attach", "box"}, Running::Streams::Terminal);
    viewer.await("before");
    replaceDaemon();
    viewer.await("before");
    viewer.type("this\r");
    shell.await("got this");
    viewer.await("got this");

    replaceDaemon();
    shell.resize(30, 100);
    shell.type("\r");
    shell.await("30 100");
    const Outcome outcome = shell.finish();
    EXPECT_EQ(outcome.status, 7) << outcome;
    EXPECT_EQ(outcome.out.find("before"), outcome.out.rfind("before"));
    EXPECT_THAT(viewer.finish().out, HasSubstr("ended with status 7"));
}

TEST_P(Succession, APipeCarriesEachByteOnceInBothDirections)
{
    launch("sleep 1000");
    const std::string cut =
        GetParam() == "kill" ? "kill -9 $(paddock daemon status --json | jq .pid)" : "paddock daemon restart";
    // The reader of the output ends the daemon, so that it goes in mid-flow, with every buffer full.
    const Outcome outcome =
        outside("set -o pipefail; seq 3000000 | paddock exec box -- sh -c 'cat; echo end >&2; exit 3' | { "
                "for round in 1 2 3 4; do "
                "head -c 4000000; paddock daemon start; " +
                cut + " </dev/null; done; cat; } > ~/copy; echo $?; seq 3000000 | cmp - ~/copy");
    EXPECT_EQ(outcome.out, "3\n") << outcome;
    EXPECT_EQ(outcome.err, "end\n");
    EXPECT_EQ(outcome.status, 0);
}

TEST_P(Succession, OutputWaitsForAClientThatIsSlowToComeBack)
{
    Running client = start(running("echo ready; await go; seq 2000000; tell done; exit 4"));
    client.await("ready\n");
    client.signal(SIGSTOP);
    replaceDaemon();
    succeed({"daemon", "start"});
    release("go");
    // Longer than a client that is not known by its process is waited for.
    EXPECT_FALSE(eventually([&] { return hasHeard("done"); }, 12000));
    client.signal(SIGCONT);
    const Outcome outcome = client.finish();
    EXPECT_EQ(outcome.status, 4) << outcome.err;
    EXPECT_TRUE(outcome.out == "ready\n" + numbersUpTo(2000000)) << outcome.out.size();
}

TEST_P(Succession, UnreadOutputOutlastsItsSandboxAndThenTheDaemon)
{
    for (const std::string name : {"kept", "gone"}) {
        SCOPED_TRACE(name);
        // More than the client's socket takes, and less than makes the command wait.
        Running client = start(running("echo ready; await " + name + "; seq 60000; echo err >&2; exit 9",
                                       name == "gone" ? Words{"--rm"} : Words{}, name));
        client.await("ready\n");
        client.signal(SIGSTOP);
        release(name);
        ASSERT_TRUE(eventually([&] { return listed(name).is_null() || listed(name)["state"] == "stopped"; }));
        for (int round = 0; round < 2; ++round) {
            replaceDaemon();
            succeed({"daemon", "start"});
        }
        client.signal(SIGCONT);
        const Outcome outcome = client.finish();
        EXPECT_EQ(outcome.status, 9) << outcome.err;
        EXPECT_TRUE(outcome.out == "ready\n" + numbersUpTo(60000)) << outcome.out.size();
        EXPECT_EQ(outcome.err, "err\n");
        EXPECT_TRUE(eventually([] { return ownProcesses().size() == 1; }));
    }
}

TEST_F(Survival, UnreadOutputGoesWithItsOwner)
{
    Running client = start(running("echo ready; await go; seq 60000"));
    client.await("ready\n");
    client.signal(SIGSTOP);
    release("go");
    ended();
    killDaemon();
    succeed({"daemon", "start"});
    EXPECT_THAT(outside("ls $PADDOCK_HOME/state/run/keepers").out, HasSubstr("unread-"));
    killProcess(client.pid());
    EXPECT_TRUE(eventually([] { return ownProcesses().size() == 1; }));
    EXPECT_TRUE(eventually([&] { return outside("ls $PADDOCK_HOME/state/run/keepers").out.empty(); }));
}

TEST_F(Survival, InputThatEndsWithoutADaemonStillEnds)
{
    Running client = start(running("echo ready; cat; echo end"));
    client.await("ready\n");
    client.signal(SIGSTOP);
    killDaemon();
    client.type("last\n");
    client.closeInput();
    client.signal(SIGCONT);
    const Outcome outcome = client.finish();
    EXPECT_EQ(outcome.out, "ready\nlast\nend\n") << outcome;
    EXPECT_EQ(outcome.status, 0);
}

TEST_F(Survival, AClientGetsTheEndOfACommandThatEndedWithoutADaemon)
{
    for (const std::string name : {"kept", "gone"}) {
        Running client = start(running("echo ready; await " + name + "; echo out; echo err >&2; exit 9",
                                       name == "gone" ? Words{"--rm"} : Words{}, name));
        client.await("ready\n");
        client.signal(SIGSTOP);
        killDaemon();
        release(name);
        ASSERT_TRUE(eventually([] { return !testing::PrintToString(ownProcesses()).contains("init"); }));
        client.signal(SIGCONT);
        const Outcome outcome = client.finish();
        EXPECT_EQ(outcome.status, 9) << outcome;
        EXPECT_EQ(outcome.out, "ready\nout\n");
        EXPECT_EQ(outcome.err, "err\n");
    }
    EXPECT_EQ(listed("kept")["exit_code"], 9);
    EXPECT_TRUE(listed("gone").is_null());
}

TEST_F(Survival, AClientThatDiesWithoutADaemonHangsUpOnItsCommand)
{
    launch("sleep 1000", {}, "detached");
    Running client = start(running("echo ready; sleep 1000"));
    client.await("ready\n");
    client.signal(SIGSTOP);
    killDaemon();
    killProcess(client.pid());
    EXPECT_EQ(ended()["exit_code"], 128 + SIGHUP);
    EXPECT_EQ(listed("detached")["state"], "running");
}

TEST_P(Succession, FollowersGoOn)
{
    launch("await go; /bin/echo after; curl -s other.example.test");
    Running follower = start({"events", "box", "--follow"});
    follower.await("/await/go");
    Running watch = start({"watch"}, Running::Streams::Terminal);
    watch.await("watching");
    replaceDaemon();
    release("go");
    watch.await("Allow?");
    watch.type("y\r");
    EXPECT_EQ(ended()["exit_code"], 0);

    const Outcome outcome = follower.finish();
    EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_THAT(outcome.out, HasSubstr("\"after\""));
    int seq = 0;
    for (const auto& line : text::split(outcome.out, '\n'))
        EXPECT_EQ(must(text::decodeJson(line))["seq"], ++seq);
}

TEST_P(Succession, ADownloadFinishes)
{
    setPolicy("[[network.http]]\nhost = 'api.example.test'\naction = 'allow'\n");
    launch("for host in docs api; do curl -s --cacert <(echo '" + must(sys::readFile(server.caFile())) +
           "'; cat $SSL_CERT_FILE) -o $host https://$host.example.test/download & done\n"
           "until test -s docs -a -s api; do sleep 0.05; done; tell half; wait\n"
           "seq 400000 | cmp - docs && seq 400000 | cmp - api && tell whole");
    ASSERT_TRUE(heard("half"));
    replaceDaemon();
    release("rest");
    EXPECT_TRUE(heard("whole"));
    EXPECT_EQ(hasDaemon(), GetParam() == "restart");
    EXPECT_EQ(ended()["exit_code"], 0);
    EXPECT_THAT(events("box", "http"), SizeIs(1));
}

TEST_F(Survival, ASecretServesANewConnectionWithoutADaemon)
{
    setPolicy("[[secrets]]\nenv = 'KEY'\nfrom = 'env:REAL_TOKEN'\nhosts = ['api.example.test']\n");
    launch(R"(for step in first second; do await $step
        curl -sf -H "Authorization: Bearer $KEY" https://api.example.test/echo > $step && tell $step; done)");
    killDaemon();
    release("first");
    ASSERT_TRUE(heard("first"));
    EXPECT_FALSE(hasDaemon());
    succeed({"daemon", "start"});
    release("second");
    EXPECT_EQ(ended()["exit_code"], 0);

    Words keys;
    for (const Json& request : server.requests())
        if (request["path"] == "/echo")
            keys.push_back(request["headers"]["authorization"]);
    EXPECT_EQ(keys, Words(2, "Bearer " + std::string(realKey)));
    EXPECT_THAT(events("box", "http"), SizeIs(2));
    EXPECT_EQ(outside("grep -rlsF $REAL_TOKEN $PADDOCK_HOME").out, "");
}

} // namespace
} // namespace paddock::test
