#include "tests/setup/blueprints/blueprint_test.h"
#include "tests/support/cli/mock_server.h"

#include <csignal>

namespace paddock::test {
namespace {

using Blueprints = BlueprintTest;

/// Differs each time that it runs.
const std::string stamp = "cat /proc/sys/kernel/random/uuid";

TEST_F(Blueprints, SetUpRunsOnceAndIsInEverySandboxButInNoReview)
{
    project.write("a.txt", "a\n");
    commitAll();
    trust("[blueprints.ci]\nsetup = ['mkdir deps; " + stamp +
          " > deps/stamp', 'echo tool > ~/tool', 'echo ran']");
    const Outcome first = in("ci", "cat deps/stamp ~/tool; rm ~/tool; echo b > b.txt", {"--name", "one"});
    ASSERT_EQ(first.status, 0) << first;
    EXPECT_THAT(first.err, HasSubstr("3/3 echo ran\nran\n"));
    const Outcome second = in("ci", "cat deps/stamp ~/tool");
    EXPECT_EQ(second.out, first.out);
    EXPECT_EQ(second.err, "");

    const Json changes = json({"diff", "one", "--json"});
    ASSERT_EQ(changes.size(), 1U) << changes;
    EXPECT_EQ(changes[0]["path"], "b.txt");
    EXPECT_FALSE(project.has("deps") || home.has("tool"));
    EXPECT_EQ(inside("test -e deps || test -e ~/tool").status, 1);
    EXPECT_EQ(json({"ls", "--json"}).size(), 1U);

    succeed({"daemon", "stop"});
    EXPECT_EQ(succeed({"exec", "one", "--", "sh", "-c", "cat deps/stamp; test -e ~/tool || echo tool"}),
              first.out)
        << "it has set-up's files, less the one that it deleted";
    EXPECT_EQ(listed("one")["blueprint"], "ci");
}

TEST_F(Blueprints, IsBuiltAgainOnlyWhenAnInputChanges)
{
    const std::string steps = "setup = ['" + stamp + " > stamp']\n";
    project.write("package-lock.json", "1");
    project.write("conf/a/deps.txt", "1");
    trust("[blueprints.usual]\n" + steps + "[blueprints.named]\ninputs = ['conf/**/*.txt', 'typo']\n" +
          steps);
    const auto usual = outputIn("usual", "cat stamp");
    const Outcome named = in("named", "cat stamp");
    EXPECT_THAT(named.err, HasSubstr("The input typo of the blueprint named matches no file"));

    project.write("other.txt", "new");
    project.write("package-lock.json", "2");
    const auto relocked = outputIn("usual", "cat stamp");
    EXPECT_NE(relocked, usual);
    EXPECT_EQ(outputIn("named", "cat stamp"), named.out);
    project.write("conf/a/deps.txt", "2");
    EXPECT_NE(outputIn("named", "cat stamp"), named.out);
    EXPECT_EQ(outputIn("usual", "cat stamp"), relocked);
    project.write("package-lock.json", "1");
    EXPECT_EQ(outputIn("usual", "cat stamp"), usual);

    succeed({"blueprint", "build", "usual", "--rebuild"});
    EXPECT_NE(outputIn("usual", "cat stamp"), usual);
}

TEST_F(Blueprints, NewStepsReplaceWhatTheOldOnesLeftInTheHome)
{
    trust("[blueprints.ci]\nsetup = ['echo 1 > ~/old; echo 1 > ~/both']");
    outputIn("ci", "echo me > ~/login; rm ~/both; ln -s " + home.path("victim") + " ~/both",
             {"--name", "one"});
    succeed({"agents", "home", "--keep", "one", "login"});
    trust("[blueprints.ci]\nsetup = ['echo 2 > ~/both']");
    EXPECT_EQ(outputIn("ci", "cat ~/login ~/both; test ! -e ~/old"), "me\n2\n");
    EXPECT_FALSE(home.has("victim"));
}

TEST_F(Blueprints, WhatSetUpAddsToACacheOfTheUsersIsThereToo)
{
    home.write(".cache/pip/host", "host\n");
    trust("[blueprints.ci]\nsetup = ['echo setup > ~/.cache/pip/setup']");
    EXPECT_EQ(outputIn("ci", "cat ~/.cache/pip/*"), "host\nsetup\n");
    EXPECT_FALSE(home.has(".cache/pip/setup"));
}

TEST_F(Blueprints, AnInstalledAgentRunsByDefault)
{
    paddockHome.write("config/agents/parrot.toml", R"(name = "Parrot"
command = ["parrot"]
install.steps = ['mkdir -p "$NPM_CONFIG_PREFIX/bin" && cd "$NPM_CONFIG_PREFIX/bin" && echo "#!/bin/echo" > parrot && chmod +x parrot'])");
    trust("[blueprints.ci]\ninstall_agent = 'parrot'\n[blueprints.bad]\ninstall_agent = 'nobody'");
    EXPECT_NE(paddock({"run", "--rm", "--agent", "parrot"}).status, 0);
    EXPECT_THAT(succeed({"run", "--rm", "--blueprint", "ci"}), HasSubstr("/bin/parrot"));
    EXPECT_THAT(refusalOf("bad"), HasSubstr("nobody"));
}

TEST_F(Blueprints, LaterEditsOfTheUserShowThroughWhatSetUpWrote)
{
    for (const char* name : {"edited", "kept", "deleted", "removed", "dir/old"})
        project.write(name, "user\n");
    project.write(".gitignore", "node_modules\n");
    project.write("node_modules/dep", "host\n");
    commitAll();
    trust("[blueprints.ci]\nsetup = ['rm -r removed dir node_modules; mkdir dir node_modules; git status; "
          "for f in edited kept deleted made dir/new node_modules/dep; do echo setup > $f; done']");
    const std::string show =
        "grep -r . edited kept deleted removed made dir node_modules 2>/dev/null | sort | xargs";
    EXPECT_EQ(outputIn("ci", show),
              "deleted:setup dir/new:setup edited:setup kept:setup made:setup node_modules/dep:setup\n");

    for (const char* name : {"edited", "removed", "made", "dir/added", "node_modules/dep"})
        project.write(name, "later\n");
    outside("rm deleted; git add -A; git commit -qm later");
    EXPECT_EQ(outputIn("ci", show, {"--name", "two"}),
              "dir/added:later dir/new:setup edited:later kept:setup made:later node_modules/dep:setup "
              "removed:later\n");
    EXPECT_EQ(outputIn("ci", "git log -1 --format=%s; git diff --cached --name-only"), "later\n");
    EXPECT_EQ(succeed({"diff", "two"}), "");
    EXPECT_EQ(cached().size(), 1U);

    project.write("edited", "latest\n");
    succeed({"update", "two"});
    EXPECT_EQ(succeed({"exec", "two", "--", "sh", "-c", show}),
              "dir/added:later dir/new:setup edited:latest kept:setup made:later node_modules/dep:setup "
              "removed:later\n");
}

TEST_F(Blueprints, AFileThatOnlySetUpMadeIsExportedAsNew)
{
    project.write("users", "first\n");
    trust(R"([blueprints.dev]
setup = ["mkdir made; seq 9 > made/edited; seq 20 40 > moved; echo > gone; echo set-up >> users"])");
    outputIn("dev", "echo agent | tee -a made/edited users; mv moved renamed; rm gone", {"--name", "box"});
    ASSERT_EQ(outside("rm users").status, 0);
    EXPECT_EQ(paddock({"export", "box", "users"}).status, 3) << "the user did delete that one";

    succeed({"export", "box", "made", "renamed", "gone"});
    EXPECT_EQ(outside("cat made/edited renamed; ls").out,
              outside("seq 9; echo agent; seq 20 40").out + "made\npaddock.toml\nrenamed\n");
    succeed({"undo", "box"});
    EXPECT_EQ(outside("ls").out, "paddock.toml\n");
    succeed({"export", "box", "made"});

    ASSERT_EQ(outside("rm made/edited").status, 0);
    succeed({"exec", "box", "--", "sh", "-c", "echo again >> made/edited"});
    EXPECT_EQ(paddock({"export", "box", "made"}).status, 3) << "and now this one";
}

TEST_F(Blueprints, AFailedStepShowsItsLogAndCachesNothing)
{
    environment["MY_TOKEN"] = "very-secret-value";
    trust(R"(env.pass = ["MY_TOKEN"]
[blueprints.ci]
setup = ["echo fine", 'printf "\033[2Jbroken $MY_TOKEN" >&2; mkdir -m 0 locked; exit 3', "echo never"])");
    const std::string said = refusalOf("ci");
    EXPECT_THAT(said, HasSubstr("\\x1b[2Jbroken [secret:MY_TOKEN]\n"));
    EXPECT_THAT(said, HasSubstr("step 2 of the blueprint \"ci\""));
    EXPECT_THAT(said, HasSubstr("status 3"));
    EXPECT_THAT(said, Not(HasSubstr("never")));
    EXPECT_THAT(succeed({"blueprint", "log", "ci"}), HasSubstr("broken [secret:MY_TOKEN]"));
    EXPECT_EQ(cached(), Json::array());
    EXPECT_EQ(json({"ls", "--json"}), Json::array());
    EXPECT_EQ(outside("ls -A " + paddockHome.path("state/blueprints/drafts")).out, "");
    EXPECT_EQ(paddock({"blueprint", "build", "ci"}).status, 1);
}

TEST_F(Blueprints, TwoStartsAtOnceBuildOnceAndSetUpCanAsk)
{
    const MockServer site(publicAddress, 80, "fetched");
    trust("[blueprints.ci]\nsetup = ['curl -s docs.example.test > got']");
    const Words command{"run", "--rm", "--blueprint", "ci", "--", "cat", "got"};
    auto first = start(command);
    const Json request = awaitRequest();
    auto second = start(command);
    ASSERT_TRUE(eventually([&] { return json({"blueprint", "cache", "--json"})["builds"].size() == 2; }));
    EXPECT_THAT(paddock({"blueprint", "prune"}).err, HasSubstr("is being built"));
    succeed({"approve", request["id"]});
    EXPECT_EQ(first.finish().out, "fetched");
    EXPECT_EQ(second.finish().out, "fetched");
    EXPECT_EQ(site.connections(), 1);
}

TEST_F(Blueprints, LeavingOrLosingTheDaemonEndsSetUpAndLeavesNothing)
{
    trust("[blueprints.ci]\nsetup = ['touch half; sleep 1000']");
    for (const std::string end : {"interrupt", "stop", "crash"}) {
        auto run = start({"run", "--blueprint", "ci", "--", "true"});
        ASSERT_TRUE(eventually([&] {
            const Json builds = json({"blueprint", "cache", "--json"})["builds"];
            return !builds.empty() && builds[0]["step"] == 1;
        }));
        if (end == "interrupt")
            run.signal(SIGINT);
        else if (end == "stop")
            succeed({"daemon", "stop"});
        else
            ::kill(json({"daemon", "status", "--json"})["pid"], SIGKILL);
        EXPECT_NE(run.finish().status, 0);
        succeed({"daemon", "start"});
        EXPECT_TRUE(eventually([&] {
            return json({"ls", "--json"}).empty() && json({"blueprint", "cache", "--json"})["builds"].empty();
        })) << end;
        EXPECT_EQ(cached(), Json::array());
    }
}

TEST_F(Blueprints, SetUpHasNetworkRulesOfItsOwn)
{
    const MockServer site(publicAddress, 80, "page");
    trust(R"([blueprints.ci]
setup = ["curl -sf docs.example.test > got", "! curl -sf api.example.test"]
setup_network.allow = ["docs.example.test"]
network.allow = ["api.example.test"]
[blueprints.denied]
setup = ["curl -sf other.example.test"])");
    EXPECT_EQ(outputIn("ci", "cat got; curl -sf api.example.test; ! curl -sf docs.example.test"), "pagepage");
    EXPECT_THAT(refusalOf("denied"), HasSubstr("after it was denied other.example.test"));
}

TEST_F(Blueprints, ExtendsSharesLayersAndOverridesAnyTable)
{
    trust(R"(env.set.WHO = "project"
[blueprints.base]
setup = ["echo base > log; echo base > ~/log", "touch gone"]
limits.processes = 77
[blueprints.child]
extends = "base"
setup = ["echo child >> log; echo child >> ~/log; rm gone"]
files.workspace = "read-only"
[blueprints.other]
env.set.WHO = "blueprint"
)");
    EXPECT_EQ(outputIn("child", "cat log ~/log; ! test -e gone && ! touch new"),
              "base\nchild\nbase\nchild\n");
    EXPECT_EQ(outputIn("base", "cat log ~/log; touch new && echo $WHO"), "base\nbase\nproject\n");
    EXPECT_EQ(outputIn("other", "echo $WHO"), "blueprint\n");
    EXPECT_EQ(cached().size(), 2U);
    EXPECT_THAT(succeed({"policy", "explain", "--blueprint", "child"}),
                testing::ContainsRegex("limits.processes +77 .*paddock.toml:4"));
}

TEST_F(Blueprints, FaultsAreNamedWithTheirLine)
{
    trust("[blueprints.a]\nextends = 'b'\n[blueprints.b]\nextends = 'a'\n[blueprints.c]\nextends = 'gone'");
    EXPECT_THAT(refusalOf("a"), HasSubstr("a → b → a"));
    EXPECT_THAT(refusalOf("c"), HasSubstr("paddock.toml:5: there is no blueprint \"gone\""));
    EXPECT_THAT(refusalOf("nope"), HasSubstr("there is no blueprint \"nope\""));
    for (const auto& [line, cause] : std::map<std::string, std::string>{
             {"setpu = []", "nearest known one is \"setup\""},
             {"setup = 'make'", "expected a list"},
             {"network.alow = []", "nearest known one is \"network.allow\""},
             {"setup_network.default = 'yes'", "is not one of"},
             {"image = 'oci:./x@sha256:12'", "64 lower-case"},
             {"image = '--help'", "names no image"},
             {"inputs = ['../x']", "not in the project"},
             {"dockerfile = '/etc/x'", "not in the project"},
             {"without = ['netwrk']", "is no table or key"},
             {"repositories = [{ url = 'x', commit = 'main', target = '/x' }]", "all 40 digits"}}) {
        project.write("paddock.toml", "[blueprints.a]\n" + line);
        EXPECT_THAT(refusalOf("a"), testing::AllOf(HasSubstr("paddock.toml:2: "), HasSubstr(cause)));
    }
}

TEST_F(Blueprints, ARepositorysStepsRunOnlyOnceTrusted)
{
    const std::string toml =
        "[blueprints.ci]\nsetup = ['echo hello > made']\nsetup_network.allow = ['docs.rs']";
    project.write("paddock.toml", toml);
    EXPECT_THAT(refusalOf("ci"), HasSubstr("paddock trust"));
    EXPECT_EQ(paddock({"blueprint", "build", "ci"}).status, 1);
    EXPECT_THAT(succeed({"blueprint", "ls"}), HasSubstr("not trusted"));
    EXPECT_THAT(trust(toml), testing::AllOf(HasSubstr("echo hello > made"), HasSubstr("docs.rs")));
    EXPECT_EQ(outputIn("ci", "cat made"), "hello\n");
}

TEST_F(Blueprints, AFurtherRepositoryIsShownAtItsPinnedCommit)
{
    const Outcome made = outside("cd; git init -q lib; cd lib; for v in 1 2; do echo $v > v; git add v; git "
                                 "commit -qm $v; done; git rev-parse HEAD~");
    const auto pin = [&](const std::string& commit) {
        trust("[blueprints.ci]\nsetup = ['cp /repos/lib/v seen']\nrepositories = [{ url = '~/lib', target = "
              "'/repos/lib', commit = '" +
              commit + "' }]");
    };
    pin(made.out.substr(0, 40));
    EXPECT_EQ(outputIn("ci", "cat seen /repos/lib/v; echo 3 > /repos/lib/v"), "1\n1\n");
    EXPECT_EQ(outputIn("ci", "cat /repos/lib/v"), "1\n");
    pin(std::string(40, 'a'));
    EXPECT_THAT(refusalOf("ci"), HasSubstr("has no commit aaaa"));
}

TEST_F(Blueprints, PruningSparesWhatIsUsedOrNewest)
{
    for (const std::string version : {"1", "2", "3"}) {
        trust("[blueprints.ci]\nsetup = ['echo " + version + " > v']");
        outputIn("ci", "true", version == "1" ? Words{"--name", "old"} : Words{"--rm"});
    }
    EXPECT_EQ(json({"blueprint", "prune", "--json"})["removed"].size(), 1U);
    EXPECT_EQ(json({"blueprint", "prune", "--all", "--json"})["removed"].size(), 1U);
    EXPECT_EQ(succeed({"exec", "old", "--", "cat", "v"}), "1\n");
    EXPECT_EQ(outputIn("ci", "cat v"), "3\n");
}

TEST_F(Blueprints, AForkKeepsWhatSetUpWrote)
{
    trust("[blueprints.ci]\nsetup = ['echo made > dep']");
    outputIn("ci", "echo mine > work", {"--name", "one"});
    succeed({"fork", "one", "two"});
    succeed({"rm", "--force", "one"});
    succeed({"blueprint", "prune", "--all"});
    EXPECT_EQ(succeed({"exec", "two", "--", "cat", "dep", "work"}), "made\nmine\n");
    EXPECT_EQ(json({"diff", "two", "--json"}).size(), 1U);
}

TEST_F(Blueprints, ResearchHasThePublicWebAndNotesButNothingOfTheUsers)
{
    const MockServer site(publicAddress, 80, "page");
    const MockServer intranet(lanAddress, 80, "private");
    environment["MINE"] = "mine";
    trust("env.pass = ['MINE']\nnetwork.allow_private = ['intranet.example.test']");
    const std::string own = "ls; echo $MINE; curl -sf intranet.example.test; true";
    EXPECT_EQ(outputIn("coding", own), "paddock.toml\nmine\nprivate");
    EXPECT_EQ(outputIn("research", "curl -sf docs.example.test > /notes/found; " + own, {"--name", "one"}),
              "\n");
    EXPECT_EQ(events("one", "connect").at(0)["verdict"], "allow");
    EXPECT_EQ(outputIn("research", "cat /notes/found"), "page");
}

TEST_F(Blueprints, ResearchHasALastingHomeApartFromTheProjects)
{
    outputIn("offline", "echo code > ~/transcript", {"--name", "one"});
    succeed({"agents", "home", "--keep", "one"});
    EXPECT_EQ(outputIn("research", "cat ~/transcript; echo login > ~/mine", {"--name", "two"}), "");
    succeed({"agents", "home", "--keep", "two"});
    EXPECT_EQ(outputIn("research", "cat ~/mine"), "login\n");
    EXPECT_EQ(outputIn("coding", "cat ~/transcript ~/mine; true"), "code\n");
}

TEST_F(Blueprints, ASetUpIsNeitherForkedNorRestored)
{
    trust("[blueprints.ci]\nsetup = ['curl -s api.example.test; echo made > made']");
    auto starting = start({"run", "--name", "one", "--blueprint", "ci", "--", "true"});
    const Json request = awaitRequest();
    EXPECT_THAT(paddock({"fork", request["sandbox"], "copy"}).err, HasSubstr("runs a blueprint's set-up"));
    EXPECT_THAT(paddock({"restore", request["sandbox"], "start"}).err,
                HasSubstr("runs a blueprint's set-up"));
    succeed({"deny", request["id"]});
    EXPECT_EQ(starting.finish().status, 0);

    succeed({"fork", "one", "copy"});
    succeed({"restore", "copy", "start"});
    EXPECT_EQ(succeed({"exec", "copy", "--", "cat", "made"}), "made\n");
}

TEST_F(Blueprints, CommunicationLetsReadsPassAndAsksBeforeSends)
{
    // None of these hosts exists in the test world, so only the verdicts tell.
    outputIn("communication",
             "curl -s -d x slack.com/api/conversations.list; curl -s slack.com/api/chat.postMessage;"
             "curl -s discord.com/api/x; curl -s -d x discord.com/api/x; true",
             {"--name", "one"});
    Words verdicts;
    for (const Json& event : events("one", "http"))
        verdicts.push_back(event["verdict"]);
    EXPECT_EQ(verdicts, (Words{"allow", "deny", "allow", "deny"}));
    const auto sending =
        start({"run", "--rm", "--blueprint", "communication", "--", "curl", "-d", "x", "discord.com/api/x"});
    EXPECT_EQ(awaitRequest()["kind"], "http");
}

TEST_F(Blueprints, OfflineReachesNothingThatTheProjectAllows)
{
    const MockServer site(publicAddress, 80, "page");
    trust("network.allow = ['docs.example.test']");
    auto asking = start({"run", "--rm", "--", "curl", "-s", "api.example.test"});
    succeed({"approve", awaitRequest()["id"], "--for", "project"});
    asking.finish();
    const std::string script = "curl -sf docs.example.test; curl -sf api.example.test; true";
    EXPECT_EQ(outputIn("coding", script), "pagepage");
    EXPECT_EQ(outputIn("offline", script), "");
}

} // namespace
} // namespace paddock::test
