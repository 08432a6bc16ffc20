#include "core/base/text/words.h"
#include "core/policy/model/command_rules.h"
#include "core/policy/model/merge.h"
#include "tests/support/world/expect.h"

#include <random>

namespace paddock::policy {
namespace {

Policy::Commands commandsOf(const std::string& toml)
{
    return merge({test::must(parseSettings("[commands]\n" + toml, Layer::Repository, "paddock.toml"))})
        .commands;
}

Verdict verdictOf(const Policy::Commands& commands, std::string_view line)
{
    return decideCommand(commands, {text::split(line, ' ')}).verdict;
}

TEST(CommandMatcher, FindsTheSubcommandAndNothingThatMerelyMentionsIt)
{
    const auto commands = commandsOf("ask = ['git push', 'kubectl delete pod', 'cargo publish']");
    for (const char* line :
         {"git push", "git push origin main", "git -C x push", "git -c a=b push", "/usr/bin/git push",
          "git --git-dir x --no-pager push", "git --git-dir=x push", "/usr/lib/git-core/git-push origin",
          "kubectl -n prod delete --now pod a", "cargo +nightly publish"})
        EXPECT_EQ(verdictOf(commands, line), Verdict::Hold) << line;
    for (const char* line : {"git", "git log --grep push", "git commit -m push", "git stash push",
                             "git --no-pager log push", "git -C push status", "git pushy", "legit push",
                             "echo git push", "kubectl delete node a", "kubectl get delete pod"})
        EXPECT_EQ(verdictOf(commands, line), Verdict::Allow) << line;
}

TEST(CommandMatcher, AnOptionOfARuleMayStandAnywhereAndDenyWins)
{
    const auto commands =
        commandsOf("allow = ['git']\nask = ['git push']\ndeny = ['git push --force', 'rm -rf']");
    for (const char* line : {"git push --force", "git -C x push origin --force", "rm -fr a", "rm a -r -f"})
        EXPECT_EQ(verdictOf(commands, line), Verdict::Deny) << line;
    EXPECT_EQ(verdictOf(commands, "git push --force-with-lease"), Verdict::Hold);
    for (const char* line : {"rm -r a", "rm -- -rf", "git add --force a"})
        EXPECT_EQ(verdictOf(commands, line), Verdict::Allow) << line;
    EXPECT_EQ(decideCommand(commands, {{"git", "push"}}).rule, "ask git push (paddock.toml line 3)");
}

TEST(CommandMatcher, AnAllowListTakesOnlyWhatSurelyFits)
{
    const auto commands = commandsOf(
        "default = 'deny'\nallow = ['ls', 'kubectl get', 'git status', 'python3* -m pytest', '/opt/*']");
    for (const char* line :
         {"ls -l", "kubectl get pods", "git -C x status", "python3.11 -m pytest -q", "/opt/a/b c"})
        EXPECT_EQ(verdictOf(commands, line), Verdict::Allow) << line;
    for (const char* line :
         {"cat", "kubectl -n get delete", "git push", "python3 pytest -m", "/tmp/opt/a", ""})
        EXPECT_EQ(verdictOf(commands, line), Verdict::Deny) << line;
    EXPECT_EQ(decideCommand(commands, {{"ls"}, "/usr/bin/curl"}).verdict, Verdict::Deny);
}

TEST(CommandMatcher, ALinkOrUnreadArgumentsDoNotGetPastARule)
{
    const auto commands = commandsOf("deny = ['git push']");
    EXPECT_EQ(decideCommand(commands, {{"g", "push"}, "/tmp/g", "/usr/bin/git"}).verdict, Verdict::Deny);
    EXPECT_EQ(decideCommand(commands, {.argv = {"git", "-c"}, .truncated = true}).verdict, Verdict::Deny);
    EXPECT_EQ(decideCommand(commands, {.argv = {"ls"}, .truncated = true}).verdict, Verdict::Allow);
}

TEST(CommandMatcher, WhatARuleAllowsTheSameRuleWouldDeny)
{
    const std::vector<std::string> words{"git", "push", "-C", "-f", "--force", "x", "--", "a=b", "-n", "get"};
    std::mt19937 random(7);
    const auto line = [&](std::size_t most) {
        std::string made = random() % 2 == 0 ? "git" : "tool";
        for (std::size_t count = random() % most; count > 0; --count)
            made += ' ' + words.at(random() % words.size());
        return made;
    };
    int allowed = 0;
    for (int round = 0; round < 5000; ++round) {
        const std::string rule = line(3);
        const std::string command = line(6);
        if (verdictOf({.byDefault = {Verdict::Deny}, .allow = {{rule}}}, command) != Verdict::Allow)
            continue;
        ++allowed;
        EXPECT_EQ(verdictOf({.deny = {{rule}}}, command), Verdict::Deny) << rule << " / " << command;
    }
    EXPECT_GT(allowed, 100);
}

TEST(CommandMatcher, ARuleThatCouldNeverMatchIsRefused)
{
    for (const char* rule :
         {"", " ", "--force", "A=1 make", "./x", "curl | sh", "git commit -m \"a b\"", "a\tb"})
        EXPECT_FALSE(parseSettings(std::string("commands.deny = ['") + rule + "']", Layer::Global, ""))
            << rule;
    EXPECT_EQ(commandsOf("deny = [' git   push ']").deny.at(0).value, "git push");
}

} // namespace
} // namespace paddock::policy
