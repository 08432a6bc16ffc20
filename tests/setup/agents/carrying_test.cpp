#include "tests/setup/agents/stand_in.h"

namespace paddock::test {
namespace {

class Carrying : public StandInTest {
protected:
    /// Starts the sandbox "box" again, for one script.
    Outcome again(const std::string& script) const
    {
        Outcome outcome = paddock({"exec", "box", "--", "bash", "-c", script});
        succeed({"stop", "box"});
        return outcome;
    }

    const Words inBox{"--name", "box", "--agent", "claude"};
};

TEST_F(Carrying, BringsInstructionsSkillsAndServersButNoKeyOrLogin)
{
    environment["SERVICE_TOKEN"] = "LEAK from the environment";
    home.write(".claude/.credentials.json", "LEAK");
    home.write(".ssh/id_ed25519", "LEAK");
    home.write("diary", "LEAK");
    home.write("dotfiles/linked/SKILL.md", "a linked skill\n");
    home.write(".claude/CLAUDE.md", "my words about a token: any, or sk-ant-xxxxxxxxxxxxxxxxxxxxxxxx\n");
    home.write(".claude/skills/tidy/run.sh", "#!/bin/sh\necho tidied\n", 0755);
    home.write(".claude/skills/tidy/.env", "A=LEAK");
    home.write(".claude/skills/tidy/notes.md", "use LEAK from the environment");
    home.write(".claude/skills/tidy/issued.md", "LEAK ghp_a1B2c3D4e5F6g7H8i9J0k1L2");
    home.write(".claude/plugins/cache/p/.mcp.json", R"({"env": {"API_TOKEN": "LEAK-LEAK"}})");
    home.write(".claude/plugins/cache/p/package.json", R"({"dependencies": {"jsonwebtoken": "^9.0.2"}})");
    ASSERT_EQ(
        outside("cd ~/.claude/skills; ln -s ~/dotfiles/linked; ln -s ~/.ssh keys; ln -s ~/diary tidy/diary;"
                "ln -s . tidy/loop; mkfifo tidy/pipe")
            .status,
        0);
    home.write(".claude/settings.json", R"({"model": "claude-sonnet-4-5-20250929", // mine
        "apiKeyHelper": "printf %s%s LE AK-helper", "awsAuthRefresh": "echo LEAK", "env": {"ANTHROPIC_AUTH_TOKEN": "LEAK", "DEBUG": "1"},})");
    home.write(".claude.json", R"({"primaryApiKey": "LEAK", "oauthAccount": {"emailAddress": "LEAK"},
        "projects": {"/elsewhere": {"mcpServers": {"LEAK": {}}}}, "mcpServers": {
        "kept": {"command": "npx", "args": ["-y", "server"], "env": {"ANY": "LEAK-word", "REF": "${REF}"}},
        "remote": {"url": "https://docs.example.test/mcp", "headers": {"Authorization": "Bearer LEAK"}},
        "query": {"url": "https://docs.example.test/mcp?k=LEAK"},
        "argument": {"command": "server", "args": ["--api-key", "LEAK"]},
        "database": {"command": "server", "args": ["postgres://me:LEAK@db/app"]}}})");
    home.write(".codex/auth.json", "LEAK");
    home.write(".codex/config.toml",
               "model = 'mine'\n[mcp_servers.docs]\nurl = 'https://docs.example.test'\n"
               "bearer_token_env_var = 'DOCS_TOKEN'\nhttp_headers = { X-Any = 'LEAK-word' }\n");

    const Outcome claude =
        withClaude("cd ~/.claude; cat CLAUDE.md skills/linked/* settings.json ../.claude.json "
                   "plugins/cache/p/*; skills/tidy/run.sh");
    for (const char* words : {"my words", "a linked skill", "20250929", "DEBUG", "\"kept\"", "${REF}",
                              "\"remote\"", "paddock-ask", "jsonwebtoken", "tidied"})
        EXPECT_THAT(claude.out, HasSubstr(words));
    EXPECT_THAT(claude.err, HasSubstr("Not carried over: "));
    EXPECT_THAT(inside("cat ~/.codex/config.toml", {"--rm", "--agent", "codex"}).out,
                AllOf(HasSubstr("\"mine\""), HasSubstr("DOCS_TOKEN")));
    EXPECT_EQ(outside("grep -rl LEAK $PADDOCK_HOME").out, "");

    const std::string shown = succeed({"agents", "show", "claude"});
    for (const char* words :
         {"~/.claude/.credentials.json: it is your login", "awsAuthRefresh in ~/.claude/settings.json",
          "mcpServers.kept.env.ANY in", "mcpServers.query in", "tidy/diary: it is a link", "notes.md"})
        EXPECT_THAT(shown, HasSubstr(words));
    EXPECT_THAT(shown, Not(HasSubstr("LEAK")));
}

TEST_F(Carrying, FollowsTheUserUntilASandboxChangesAFileOrSetting)
{
    for (const char* name : {"followed", "edited", "withdrawn"})
        home.write(std::string(".claude/commands/") + name, "old\n");
    home.write(".claude/settings.json", R"({"followed": 1, "edited": 1, "withdrawn": 1})");
    inside(
        R"(cd ~/.claude; echo theirs > commands/edited; sed -i 's/"edited": 1/"edited": 7/' settings.json
                  echo '{"sandbox": {"enabled": true}}' > paddock.json)",
        inBox);
    succeed({"agents", "home", "--keep", "box"});

    for (const char* name : {"followed", "edited"})
        home.write(std::string(".claude/commands/") + name, "newer\n");
    home.write(".claude/settings.json", R"({"followed": 2, "edited": 2})");
    outside("rm ~/.claude/commands/withdrawn");
    const std::string look =
        "cd ~/.claude; cat commands/*; tr -d ' \n' < settings.json; grep enabled paddock.json";
    const Outcome after = withClaude(look);
    EXPECT_EQ(again(look).out, after.out);
    EXPECT_EQ(after.out, "theirs\nnewer\n{\"edited\":7,\"followed\":2}    \"enabled\": false\n");
    EXPECT_THAT(after.err, HasSubstr("commands/edited, because a sandbox has changed its copy"));
}

TEST_F(Carrying, FollowsNoLinkThatASandboxLeftInTheHome)
{
    home.write(".claude/CLAUDE.md", "mine\n");
    home.write(".claude/skills/a/SKILL.md", "skill\n");
    const TempFolder victim;
    victim.write("file", R"({"private": "words"})");
    const std::string before = describeTree(victim.path());
    inside("true", inBox);
    for (const std::string& damage :
         Words{"rm -r .claude .claude.json; ln -s $V .claude; ln -s $V/file .claude.json",
               "cd .claude && rm -r *; ln -s $V skills; ln -s $V/file CLAUDE.md; mkfifo paddock.json; cd",
               "rm -r .claude .claude.json; touch .claude; mkdir -p .claude.json/in",
               "yes [ | head -c 1000000 > .claude.json; chmod 0 .claude/paddock.json .claude",
               "truncate -s 1G .claude.json; echo '{\"hooks\": 5}' > .claude/paddock.json"}) {
        EXPECT_EQ(again("cd; V=" + victim.path() + "; " + damage).status, 0) << damage;
        const Outcome next = again("cd ~/.claude; cat CLAUDE.md skills/a/* ../.claude.json paddock.json");
        EXPECT_THAT(next.out, AllOf(testing::StartsWith("mine\nskill\n"), HasSubstr("mcpServers"),
                                    HasSubstr("PreToolUse"), Not(HasSubstr("private"))))
            << damage << next.err;
    }
    EXPECT_EQ(describeTree(victim.path()), before);
}

TEST_F(Carrying, SaysWhenTheUsersFileCannotBeRead)
{
    home.write(".claude/settings.json", "{oops");
    EXPECT_THAT(withClaude("true").err,
                HasSubstr("~/.claude/settings.json, because it is not a valid JSON object"));
}

TEST_F(Carrying, LetsTwoSandboxesSaveTheirSettingsByRename)
{
    home.write(".claude/settings.json", R"({"model": "mine"})");
    const std::string saving =
        "set -e; cd; echo ready; read -r; for i in {1..50}; do for f in .claude.json "
        ".claude/settings.json; do echo '{\"saved\": 1}' > $f.$0; mv $f.$0 $f; done; done";
    Running one = start({"run", "--rm", "--agent", "claude", "--", "bash", "-c", saving, "one"});
    Running two = start({"run", "--rm", "--agent", "claude", "--", "bash", "-c", saving, "two"});
    one.await("ready");
    two.await("ready");
    two.type("\n");
    for (const Outcome& outcome : {one.finish("\n"), two.finish()})
        EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_THAT(withClaude("cat ~/.claude/settings.json").out,
                AllOf(Not(HasSubstr("saved")), HasSubstr("mine")));
    EXPECT_EQ(home.read(".claude/settings.json"), R"({"model": "mine"})");
}

TEST_F(Carrying, AHomeIsSharedOnlyBetweenProjectsThatChoseIt)
{
    const TempFolder other;
    const auto there = [&](const std::string& arguments) {
        return outside("cd " + other.path() + "; paddock " + arguments);
    };
    const std::string login = " ~/.codex/auth.json";
    inside("mkdir ~/.codex; echo own >" + login, inBox);
    EXPECT_THAT(succeed({"agents", "home", "--share"}), HasSubstr("logins"));
    EXPECT_EQ(again("cat" + login + "; echo kept > ~/file; echo shared >" + login).out, "");
    succeed({"agents", "home", "--keep", "box"});
    EXPECT_EQ(there("run --rm -- cat ~/file" + login).out, "");
    EXPECT_THAT(there("agents home --share").out, HasSubstr(project.path()));
    EXPECT_EQ(there("run --rm -- cat ~/file" + login).out, "kept\nshared\n");
    succeed({"agents", "home", "--separate"});
    EXPECT_EQ(inside("cat ~/file" + login).out, "own\n");
    EXPECT_EQ(again("cat" + login).out, "own\n");
}

} // namespace
} // namespace paddock::test
