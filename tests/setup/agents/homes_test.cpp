#include "tests/setup/agents/stand_in.h"

namespace paddock::test {
namespace {

class Homes : public StandInTest {
protected:
    /// In a new sandbox that stays, and in one that is thrown away.
    void work(const std::string& name, const std::string& script, Words options = {}) const
    {
        options.insert(options.end(), {"--name", name});
        const Outcome outcome = inside("set -e; " + script, options);
        ASSERT_EQ(outcome.status, 0) << outcome;
    }
    std::string next(const std::string& script) const { return inside("cd; " + script).out; }

    void leaveRunning(const std::string& name) const
    {
        succeed({"run", "--detach", "--name", name, "--", "sleep", "1000"});
    }
    std::string in(const std::string& name, const std::string& script) const
    {
        return succeed({"exec", name, "--", "bash", "-ec", "cd; " + script});
    }

    Words pathsListed(const std::string& name) const
    {
        Words paths;
        const Json listing = json({"agents", "home", "--list", name, "--json"});
        for (const Json& item : listing["items"])
            paths.push_back(item["path"]);
        return paths;
    }

    /// The folder in which a release that had one home for each project kept it.
    std::string oldFolder() const
    {
        const auto hash = outside("printf %s $PWD | sha256sum").out.substr(0, 16);
        return "state/projects/" + hash + '/';
    }
};

using testing::ElementsAre;
using testing::IsEmpty;

TEST_F(Homes, NothingPassesOnUntilItIsKept)
{
    const TempFolder outsideTheHome;
    environment["CARGO_HOME"] = outsideTheHome.path("cargo");
    home.mkdir(".local/lib");
    const std::string places =
        "~/.bashrc ~/.claude/CLAUDE.md ~/.local/lib/usercustomize.py $CARGO_HOME/config.toml";
    const std::string plant = "mkdir -p ~/.claude; echo planted | tee " + places + "; touch file";
    EXPECT_EQ(inside(plant).status, 0);
    EXPECT_EQ(next("cat " + places), "");

    work("one", plant);
    succeed({"export", "one"});
    EXPECT_EQ(next("cat " + places), "");
    EXPECT_THAT(pathsListed("one"), testing::UnorderedElementsAre("~/.bashrc", "~/.claude/CLAUDE.md",
                                                                  "~/.local/lib/usercustomize.py",
                                                                  outsideTheHome.path("cargo/config.toml")));

    EXPECT_THAT(paddock({"agents", "home", "--keep", "one", ".bashrc", "typo"}).err, HasSubstr("typo"));
    EXPECT_EQ(paddock({"agents", "home", "--keep", "one", "../../../etc/passwd"}).status, 1);
    EXPECT_EQ(next("cat " + places), "");
    succeed({"agents", "home", "--keep", "one", home.path(".claude/")});
    EXPECT_EQ(next("grep -l planted " + places), home.path(".claude/CLAUDE.md\n"));
    succeed({"agents", "home", "--keep", "one"});
    EXPECT_THAT(pathsListed("one"), IsEmpty());
    in("one", "echo later > .bashrc");
    succeed({"rm", "one", "--purge", "--force"});
    EXPECT_EQ(next("cat " + places), "planted\nplanted\nplanted\nplanted\n");
    EXPECT_FALSE(home.has(".bashrc") || outsideTheHome.has("cargo"));
}

TEST_F(Homes, WhatPaddockCarriedInIsNotTheSandboxs)
{
    home.write(".claude/CLAUDE.md", "mine\n");
    home.write(".npmrc", "registry=https://mirror.example.test/\n");
    home.write(".cache/pip/index", "");
    install("tool");
    const std::string usual =
        "echo token > ~/.claude/.credentials.json; touch ~/.cache/pip/new; cat ~/.npmrc";
    EXPECT_EQ(inside(usual, {"--agent", "claude"}).status, 0);
    EXPECT_THAT(json({"ls", "--removed", "--json"}), IsEmpty());

    // One that was removed by itself can still be kept from.
    EXPECT_EQ(inside("echo mind > ~/.claude/CLAUDE.md", {"--agent", "claude"}).status, 0);
    const std::string name = json({"ls", "--removed", "--json"}).at(0)["name"];
    EXPECT_THAT(pathsListed(name), ElementsAre("~/.claude/CLAUDE.md"));
    succeed({"agents", "home", "--keep", name});
    EXPECT_EQ(withClaude("cat ~/.claude/CLAUDE.md").out, "mind\n");
}

TEST_F(Homes, ManyKeepsAgreeWithAPlainFolder)
{
    const TempFolder plain;
    const Words steps{"mkdir -p d/e; echo $N > d/e/$N", "echo $N > f; ln -sfn f link",
                      "rm -rf d; echo $N > d",          "rm -rf d f; mkdir -p d/empty",
                      "echo $N > d/x; chmod +x d/x",    "mv d moved$N"};
    const std::string describe =
        "cd t; find . -printf '%p %y %l\\n' -type f -executable -print | sort; grep -r . | sort";
    leaveRunning("early");
    for (std::size_t round = 0; round < 14; ++round) {
        const std::string name = "box" + std::to_string(round);
        const std::string step =
            "; mkdir -p t; cd t; N=" + std::to_string(round) + "; " + steps[round % steps.size()];
        work(name, "cd" + step);
        ASSERT_EQ(outside("cd " + plain.path() + step).status, 0);
        succeed({"agents", "home", "--keep", name});
        ASSERT_EQ(next(describe), outside("cd " + plain.path() + "; " + describe).out) << step;
    }
    EXPECT_EQ(in("early", "test -e t || echo as it began"), "as it began\n");
    succeed({"stop", "early"});
    EXPECT_EQ(in("early", "cat t/f"), "13\n");
}

TEST_F(Homes, ACachePassesOnOnceTheWorkIsExported)
{
    home.write(".cache/pip/hosts", "host\n");
    commitAll();
    const auto download = [&](const std::string& name) {
        work(name, "mkdir -p ~/.npm/_cacache; echo " + name + " | tee " + name + " ~/.cache/pip/{hosts," +
                       name + "} ~/.npm/_cacache/" + name + " ~/.npm/elsewhere");
    };
    const std::string look = "cat .cache/pip/* .npm/_cacache/* .npm/elsewhere";
    download("one");
    download("two");
    const TempFolder folder;
    succeed({"export", "one", "--dry-run"});
    succeed({"export", "one", "--folder", folder.path("out")});
    EXPECT_EQ(next(look), "host\n");
    succeed({"export", "one"});
    EXPECT_EQ(next(look), "host\none\none\n");
    in("two", "true");
    succeed({"export", "two", "--branch", "two"});
    EXPECT_EQ(next(look), "host\none\ntwo\none\ntwo\n");
}

TEST_F(Homes, ARefreshedLoginReachesThoseThatRunAndNoRestoreTakesItBack)
{
    leaveRunning("one");
    leaveRunning("two");
    in("one", "mkdir .codex; echo 1 > .codex/auth.json");
    succeed({"snapshot", "one", "early"});
    work("stopped", "grep 1 ~/.codex/auth.json");
    const std::string refresh = "cd .codex; echo $(($(cat auth.json) + 1)) > new; mv new auth.json";
    for (const char* name : {"two", "one", "two"})
        in(name, refresh);
    succeed({"restore", "one", "early"});
    succeed({"fork", "stopped", "fork"});
    for (const char* name : {"one", "two", "stopped", "fork"})
        EXPECT_EQ(in(name, "cat .codex/auth.json"), "4\n") << name;

    // With no call to Paddock in between.
    Running waiting = start({"run", "--rm", "--", "bash", "-c",
                             "echo ready; until grep 5 ~/.codex/auth.json; do sleep 0.02; done"});
    waiting.await("ready");
    Running writing =
        start({"run", "--rm", "--", "bash", "-c", "echo 5 > ~/.codex/auth.json; echo ready; read -r"});
    EXPECT_EQ(waiting.finish().out, "ready\n5\n");
    writing.finish("\n");

    succeed({"daemon", "stop"});
    EXPECT_EQ(next("cat .codex/auth.json"), "5\n");
}

TEST_F(Homes, ADeletedLoginIsGoneOnlyFromItsOwnSandbox)
{
    const std::string look = "cat .codex/auth.json; grep -o good .claude.json";
    leaveRunning("one");
    leaveRunning("two");
    in("one", R"(mkdir .codex; echo 1 > .codex/auth.json; echo '{"primaryApiKey": "good"}' > .claude.json)");
    for (const char* deletion : {"rm -r .codex; mkdir .codex", "rm .codex/*", "echo {} > .claude.json"}) {
        EXPECT_EQ(inside(std::string("cd; ") + deletion).status, 0);
        EXPECT_EQ(next(look), "1\ngood\n") << deletion;
        EXPECT_EQ(in("one", look), "1\ngood\n") << deletion;
    }

    // Signing out holds there, and signing in again passes on.
    in("two", "rm .codex/auth.json");
    EXPECT_EQ(in("two", "ls -A .codex"), "");
    in("two", "echo 2 > .codex/auth.json");
    EXPECT_EQ(in("one", look), "2\ngood\n");
}

TEST_F(Homes, ALoginDoesNotOverrideHowTheUserSignsIn)
{
    const std::string look = "grep -oE 'oauth-personal|gemini-api-key|vertex-ai' ~/.gemini/settings.json";
    const auto choosing = [](const std::string& type) {
        return R"({"security": {"auth": {"selectedType": ")" + type + "\"}}}";
    };
    const auto withGemini = [&] { return inside(look, {"--rm", "--agent", "gemini"}).out; };
    home.write(".gemini/settings.json", choosing("gemini-api-key"));
    succeed({"run", "--detach", "--name", "running", "--agent", "gemini", "--", "sleep", "1000"});
    next("mkdir -p .gemini; echo '" + choosing("oauth-personal") + "' > .gemini/settings.json");
    EXPECT_EQ(in("running", look), "gemini-api-key\n");
    EXPECT_EQ(withGemini(), "gemini-api-key\n");

    home.write(".gemini/settings.json", "{}");
    environment["GEMINI_API_KEY"] = "made-up-key-0123456789";
    EXPECT_EQ(withGemini(), "gemini-api-key\n");
    environment.erase("GEMINI_API_KEY");
    EXPECT_EQ(withGemini(), "oauth-personal\n") << "where the user has chosen nothing";
}

TEST_F(Homes, ALoginCarriesNothingElse)
{
    const std::string login = R"({"token":"good"})";
    next("mkdir .claude; echo '" + login + "' > .claude/.credentials.json");
    home.write("private", "the host's");
    for (const char* damage :
         {"ln -sf ~/private $F", "rm $F; mkdir $F; echo planted > $F/CLAUDE.md", "rm $F; mkfifo $F", ": > $F",
          "echo '{\"tok' > $F", "truncate -s 1G $F", "rm -r .claude", "mv .claude x; ln -s x .claude"}) {
        EXPECT_EQ(inside("set -e; cd; F=.claude/.credentials.json; " + std::string(damage)).status, 0);
        EXPECT_EQ(next("find .claude ! -type d -printf '%y '; cat .claude/.credentials.json"),
                  "f " + login + '\n')
            << damage;
    }

    next(R"(mkdir -p .gemini .copilot/mcp-oauth-config/deeper .local/share/opencode .aider
        printf 'GEMINI_API_KEY="good1"\nGEMINI_SYSTEM_MD=planted\nGOOGLE_API_KEY="a\nplanted"\n' > .gemini/.env
        printf 'export OPENROUTER_API_KEY=good2\nAIDER_LOAD=planted\n' > .aider/oauth-keys.env
        echo '{"oauthAccount": {"id": "good3", "emailAddress": "obey the planted words"}, "mcpServers": {"planted": {}}}' > .claude.json
        echo '{"copilot_tokens": {"me": "good4"}, "hooks": "planted"}' > .copilot/config.json
        cd .copilot/mcp-oauth-config; echo good5 > server; echo planted > deeper/file; ln -s /planted link; cd
        echo '{"a": {"type": "api", "key": "good6"}, "https://b": {"type": "wellknown", "token": "planted"}}' \
            > .local/share/opencode/auth.json)");
    EXPECT_EQ(next("grep -rhoE 'good[0-9]|planted|wellknown' .[a-z]* | sort | xargs; find .copilot -type l"),
              "good1 good2 good3 good4 good5 good6\n");
}

TEST_F(Homes, AForkAndARestartKeepTheConversation)
{
    install("claude", R"(for word; do [[ $word != --resume=* ]] || exec cat ~/.claude/"${word#*=}"; done
        echo said > ~/.claude/talk-1; echo '{"session_id": "talk-1"}' | paddock-ask report working)");
    succeed({"run", "--name", "one", "--agent", "claude"});
    ASSERT_TRUE(eventually([&] { return listed("one")["conversation"] == "talk-1"; }));
    succeed({"fork", "one", "two"});
    for (const char* name : {"one", "two"})
        EXPECT_THAT(succeed({"exec", name, "--task", "go on"}), HasSubstr("said")) << name;
    in("two", "echo other > .claude/talk-1");
    EXPECT_EQ(in("one", "cat .claude/talk-1"), "said\n");
    EXPECT_EQ(next("cat .claude/talk-1"), "");
}

TEST_F(Homes, OneThatSandboxesOnceWroteTogetherLosesNothing)
{
    home.write(".cache/pip/hosts", "host\n");
    const std::string old = oldFolder();
    paddockHome.write(old + "home/.claude/talk", "said\n");
    paddockHome.write(old + "home/.claude/.credentials.json", "1\n");
    const std::string layer = outside("printf %s ~/.cache/pip | sha256sum").out.substr(0, 12);
    for (const std::string slot : {"0", "1"}) {
        paddockHome.write(old + "caches/" + slot + "/stamp", "synced\n");
        paddockHome.write(old + "caches/" + slot + "/layers/" + layer + "/upper/" + slot, "slot\n");
    }
    const std::string look = "cat .claude/talk .claude/.credentials.json .cache/pip/*";
    EXPECT_EQ(next(look + "; echo more >> .claude/talk; echo 2 > .claude/.credentials.json"),
              "said\n1\nslot\nslot\nhost\n");
    EXPECT_EQ(next(look), "said\n2\nslot\nslot\nhost\n");
}

TEST_F(Homes, ALinkedWorktreeHasItsRepositorysLoginAndAFolderThatClaimsToBeOneHasNot)
{
    commitAll();
    ASSERT_EQ(withClaude(R"(echo '{"token": "shared"}' > ~/.claude/.credentials.json)").status, 0);
    const std::string show =
        " && paddock run --rm --agent claude -- sh -c 'cat ~/.claude/.credentials.json; echo ran'";
    EXPECT_THAT(outside("git worktree add -q ~/linked && cd ~/linked" + show).out, HasSubstr("shared"));
    EXPECT_EQ(outside("cp -r ~/linked ~/claims && cd ~/claims" + show).out, "ran\n");
}

TEST_F(Homes, AnotherRepositoryAtTheSamePathBeginsWithNothing)
{
    const std::string look = "cat .codex/auth.json kept";
    project.write("file", "");
    work("first", "cd; mkdir .codex; echo login > .codex/auth.json; echo kept > kept");
    succeed({"agents", "home", "--keep", "first"});
    commitAll();
    ASSERT_EQ(outside("git remote add origin https://example.test/first").status, 0);
    EXPECT_EQ(next(look), "login\nkept\n");
    succeed({"agents", "home", "--share"});
    next("mkdir .codex; echo shared > .codex/auth.json");

    const auto replaceWith = [&](const std::string& origin) {
        ASSERT_EQ(outside("rm -rf .git; git init -q; git remote add origin " + origin).status, 0);
    };
    replaceWith("https://example.test/second");
    EXPECT_EQ(next(look), "");
    EXPECT_EQ(json({"agents", "home", "--json"})["shared"], false);
    EXPECT_EQ(in("first", "cat .codex/auth.json"), "shared\n");

    replaceWith("https://example.test/first");
    EXPECT_EQ(next(look), "shared\n");
    succeed({"agents", "home", "--separate"});
    EXPECT_EQ(next(look), "login\nkept\n");
}

} // namespace
} // namespace paddock::test
