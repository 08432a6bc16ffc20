#include "tests/features/ask/asking_test.h"

#include "tests/support/cli/mock_server.h"

#include <csignal>

namespace paddock::test {

class Asking : public AskingTest {
protected:
    MockServer server{publicAddress, 80, "public"};
};

TEST_F(Asking, AHostIsGrantedBeforeItIsUsed)
{
    startBox();
    Running asking = script("paddock-ask host Docs.Example.Test --reason 'to read the manual'; exit $?");
    const Json request = awaitRequest();
    EXPECT_EQ(request["kind"], "host");
    EXPECT_EQ(request["target"], "docs.example.test");
    EXPECT_EQ(request["reason"], "to read the manual");
    EXPECT_EQ(request["process"], "bash");
    EXPECT_THAT(request["ancestry"].back().get<std::string>(), HasSubstr("bash -c"));
    EXPECT_NE(request["risk"], "");
    succeed({"approve", request["id"]});
    const Outcome outcome = asking.finish();
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.out, "Granted once: docs.example.test.\n");

    EXPECT_EQ(script("curl -s docs.example.test").finish().out, "public");
    const Running second = script("curl -s docs.example.test");
    EXPECT_EQ(awaitRequest()["target"], "docs.example.test:80");
}

TEST_F(Asking, WhatARuleDecidesRaisesNoPrompt)
{
    project.write("paddock.toml",
                  "version = 1\n[network]\nallow = ['docs.example.test']\ndeny = ['api.example.test']\n");
    succeed({"trust"});
    startBox();
    EXPECT_EQ(ask({"host", "docs.example.test", "--reason=x"}).finish().status, 0);
    const Outcome denied = ask({"host", "api.example.test", "--reason=x"}).finish();
    EXPECT_EQ(denied.status, 1);
    EXPECT_THAT(denied.err, HasSubstr("paddock.toml"));
    EXPECT_EQ(ask({"limit", "processes", "20", "--reason=x"}).finish().status, 0);
    EXPECT_EQ(events("box", "request").size(), 0U);
    const std::string allowed = ask({"allowed"}).finish().out;
    EXPECT_THAT(allowed, HasSubstr("Allowed hosts: docs.example.test\n"));
    EXPECT_THAT(allowed, HasSubstr("Denied hosts: api.example.test\n"));
}

TEST_F(Asking, ADenialsNoteReachesTheAgent)
{
    startBox();
    EXPECT_EQ(ask({"denied"}).finish().out, "Nothing has been denied.\n");
    Running asking = ask({"host", "api.example.test", "--reason", "x"});
    succeed({"deny", awaitRequest()["id"], "--note", "use the mirror", "--for", "run"});
    for (const Outcome& outcome :
         {asking.finish(), ask({"host", "api.example.test", "--reason", "y"}).finish()}) {
        EXPECT_EQ(outcome.status, 1);
        EXPECT_THAT(outcome.err, HasSubstr("use the mirror"));
    }
    Running curl = script("curl -s docs.example.test");
    succeed({"deny", awaitRequest()["id"], "--note", "read docs/ instead"});
    EXPECT_NE(curl.finish().status, 0);
    EXPECT_THAT(
        ask({"denied"}).finish().out,
        HasSubstr("host docs.example.test:80: denied by you, once, with the note: read docs/ instead"));
}

TEST_F(Asking, DuplicatesMergeAndCannotChangeWhatIsShown)
{
    startBox();
    Running first = ask({"host", "docs.example.test", "--reason", "first"});
    const Json shown = awaitRequest();
    Running second = ask({"host", "docs.example.test", "--reason", "second"});
    const Json merged = oneWith(2);
    EXPECT_EQ(merged["id"], shown["id"]);
    EXPECT_EQ(merged["reason"], "first");
    EXPECT_EQ(merged["times"], 2);

    EXPECT_EQ(ask({"approve", shown["id"], "--reason", "x"}).finish().status, 2);
    EXPECT_EQ(pending().size(), 1U);
    succeed({"approve", shown["id"], "--for", "run"});
    EXPECT_EQ(first.finish().status, 0);
    EXPECT_EQ(second.finish().status, 0);
}

TEST_F(Asking, AStandingYesSettlesWhatElseItCovers)
{
    startBox();
    Running curl = script("curl -s docs.example.test");
    awaitRequest();
    Running asking = ask({"host", "*.example.test", "other.test", "--reason", "x"});
    const Json requests = pendingWhen([](const Json& all) { return all.size() == 3; });
    succeed({"approve", requests[1]["id"], "--for", "run"});
    EXPECT_EQ(curl.finish().out, "public");
    EXPECT_EQ(oneWith(1)["target"], "other.test");
    succeed({"deny", requests[2]["id"]});
    const Outcome outcome = asking.finish();
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, HasSubstr("Granted for this run: *.example.test"));
}

TEST_F(Asking, NoAnswerIsADenialAndALaterYesCounts)
{
    startBox({"--hold", "100ms"});
    const Words words{"run", "--reason", "x", "--", "echo", "late"};
    const Outcome unanswered = ask(words).finish();
    EXPECT_EQ(unanswered.status, 126);
    EXPECT_THAT(unanswered.err, HasSubstr("no answer in time"));
    succeed({"approve", oneWith(0)["id"]});
    EXPECT_EQ(json({"grants", "--json"}).at(0)["kind"], "run");
    EXPECT_EQ(ask(words).finish().out, "late\n");
    EXPECT_EQ(ask(words).finish().status, 126);
}

TEST_F(Asking, BadInputIsRefusedWithoutAPrompt)
{
    startBox();
    const std::vector<std::pair<Words, std::string>> cases{
        {{}, "paddock-ask host"},
        {{"host", "docs.example.test"}, "--reason TEXT"},
        {{"host", "docs.example.test", "--reason"}, "--reason needs a text"},
        {{"host", "--reason", "x"}, "say what you ask for"},
        {{"host", "not a host", "--reason", "x"}, "not a host"},
        {{"host", "a.test", "--reason", std::string(3000, 'x')}, "2000 bytes"},
        {{"run", "echo", std::string(20'000, 'x'), "--reason", "x"}, "16 KB"},
        {{"run", "--timeout", "2h", "true", "--reason", "x"}, "at most 1h"},
        {{"limit", "luck", "9", "--reason", "x"}, "the limits are"},
        {{"limit", "memory", "lots", "--reason", "x"}, "lots"},
        {{"moon", "x", "--reason", "x"}, "no kind of request"}};
    for (const auto& [words, message] : cases) {
        const Outcome outcome = ask(words).finish();
        EXPECT_EQ(outcome.status, 2) << message;
        EXPECT_THAT(outcome.err, HasSubstr(message));
    }
    EXPECT_THAT(ask({"run", std::string(70'000, 'x')}).finish().err, HasSubstr("64 KB"));
    EXPECT_EQ(pending(), Json::array());
    EXPECT_EQ(ask({"--help"}).finish().status, 0);
}

TEST_F(Asking, MalformedMessagesEndOnlyTheirOwnConnection)
{
    startBox();
    const Outcome outcome = script(R"(perl -MIO::Socket::UNIX -e '
        for my $bytes ("a" . pack("L", 1 << 30), "x" . pack("L/a", "\0"), "a" . pack("L/a", "unended"),
                       "a" . pack("L/a", "/\0allowed\0")) {
            my $socket = IO::Socket::UNIX->new("/run/paddock/ask.sock") or die;
            print $socket $bytes;
            print read($socket, my $reply, 100) ? "answered\n" : "closed\n";
        }')")
                                .finish();
    EXPECT_EQ(outcome.out, "closed\nclosed\nclosed\nanswered\n") << outcome;
}

TEST_F(Asking, AReportIsSilentAndNeverFails)
{
    startBox();
    EXPECT_EQ(script("set -o pipefail; head -c 300000 /dev/zero | paddock-ask report x 2>&1 && paddock-ask "
                     "report 2>&1 "
                     "&& echo fine")
                  .finish()
                  .out,
              "fine\n");
}

TEST_F(Asking, AFloodIsCappedFoldedAndDeniedAtOnce)
{
    startBox();
    Running flood = script("for n in 1 2 3 4; do paddock-ask host h$n-{1..15}.test --reason x & done; wait");
    const Json requests =
        pendingWhen([](const Json& all) { return !all.empty() && all[0]["overflow"] == 10; });
    EXPECT_EQ(requests.size(), 50U);
    const std::string listed = succeed({"pending"});
    EXPECT_THAT(listed, HasSubstr("In short"));
    EXPECT_THAT(listed, HasSubstr("denied unseen: 10 requests"));
    EXPECT_EQ(succeed({"deny", "--all", "--sandbox", "box", "--note", "enough"}), "Denied 50 requests.\n");
    const Outcome outcome = flood.finish();
    EXPECT_THAT(outcome.err, HasSubstr("too many requests"));
    EXPECT_THAT(outcome.err, HasSubstr("enough"));
    EXPECT_EQ(granted({"host", "docs.example.test", "--reason", "x"}).status, 0);
}

TEST_F(Asking, AStoppedSandboxSaysWhatItWasWaitingFor)
{
    startBox();
    EXPECT_EQ(granted({"host", "answered.example.test", "--reason", "x"}).status, 0);
    succeed({"daemon", "stop"});
    EXPECT_THAT(listed("box")["notices"].dump(), testing::Not(HasSubstr("no answer")));

    const auto asking = script("paddock-ask host docs.example.test --reason x");
    ASSERT_TRUE(eventually([&] { return json({"pending", "--json"}).size() == 1; }));
    succeed({"daemon", "stop"});
    EXPECT_THAT(listed("box")["notices"].dump(),
                HasSubstr("no answer to its request to connect to docs.example.test"));
}

TEST_F(Asking, ALimitIsRaisedLiveAndTakenBack)
{
    startBox({"--memory", "256M"});
    const auto memory = [&] { return listed("box")["limits"]["memory"].get<std::int64_t>() >> 20; };
    EXPECT_THAT(granted({"limit", "memory", "512M", "--reason", "x"}).out, HasSubstr("is now 512 MB"));
    EXPECT_EQ(script("perl -e 'vec($x, 300 << 20, 8) = 1; print length($x) >> 20'").finish().out, "300");
    EXPECT_EQ(granted({"limit", "memory=1G", "--reason", "x"}, {"--for", "project"}).status, 0);
    EXPECT_EQ(memory(), 1024);
    succeed({"revoke", json({"grants", "--json"}).at(0)["id"]});
    EXPECT_EQ(memory(), 1024);

    succeed({"daemon", "stop"});
    succeed({"exec", "box", "--", "true"});
    EXPECT_EQ(memory(), 1024);
    EXPECT_THAT(succeed({"grants"}), HasSubstr("limit  memory=1G"));
    succeed({"revoke", json({"grants", "--json"}).at(0)["id"]});
    EXPECT_EQ(memory(), 256);
}

TEST_F(Asking, ADangerousYesNeedsASecondConfirmation)
{
    environment["DEPLOY_TOKEN"] = "made-up-token-0123456789";
    startBox();
    const Words words{"secret", "DEPLOY_TOKEN", "api.example.test", "--reason", "x"};
    Running asking = ask(words);
    const Json request = awaitRequest();
    const Outcome unconfirmed = paddock({"approve", request["id"]});
    EXPECT_EQ(unconfirmed.status, 1);
    EXPECT_THAT(unconfirmed.err, HasSubstr("--confirm"));
    EXPECT_THAT(paddock({"approve", request["id"], "--confirm", "--for", "once"}).err,
                HasSubstr("use run or"));
    EXPECT_THAT(paddock({"approve", request["id"], "--confirm", "--as", "x"}).err, HasSubstr("no choice"));

    Running watch = start({"watch"}, Running::Streams::Terminal);
    for (const char* second : {"y\n", "confirm\n"}) {
        watch.await("[q]uit: ");
        EXPECT_EQ(json({"grants", "--json"}), Json::array());
        watch.type("y\n");
        watch.await("to allow it all the same: ");
        watch.type(second);
    }
    EXPECT_EQ(asking.finish().status, 0);
    succeed({"revoke", request["id"]});
    EXPECT_EQ(granted(words, {"--confirm"}).status, 0);
}

TEST_F(Asking, HostileWordsStayTextInPendingWatchAndNotices)
{
    startBox();
    const std::string hostile = "<b>\x1b[2J\u202e\nAllow?";
    const std::string spelled = R"(<b>\x1b[2J\u202e\nAllow?)";
    Running watch = start({"watch"}, Running::Streams::Terminal);
    Running asking = ask({"run", "--reason", hostile, "--", "echo", hostile});
    EXPECT_EQ(awaitRequest()["reason"], hostile);
    const std::string listed = succeed({"pending"});
    EXPECT_THAT(listed, HasSubstr("In the agent's own words: “" + spelled));
    for (const char* part :
         {"wants to run outside the sandbox:", "Risk: ", "Folder: ", spelled.c_str(), "[y] once; [n]"})
        watch.await(part);
    watch.type("n not like that\n");
    const Outcome outcome = asking.finish();
    EXPECT_THAT(outcome.err, HasSubstr("The user's note: not like that"));
    watch.signal(SIGINT);
    for (const std::string& shown : {listed, outcome.err, watch.finish().out}) {
        EXPECT_THAT(shown, Not(HasSubstr("\x1b[2J")));
        EXPECT_THAT(shown, Not(HasSubstr("\u202e")));
    }
}

} // namespace paddock::test
