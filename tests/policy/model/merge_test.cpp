#include "tests/policy/model/samples.h"

namespace paddock::policy {
namespace {

using test::errorOf;
using test::must;
using testing::ElementsAre;

std::vector<std::string> explained(const std::vector<Settings>& layers)
{
    std::vector<std::string> rows;
    for (const auto& row : explain(layers))
        rows.push_back(row.key + " " + row.value + " <" + row.origin.words() + ">");
    return rows;
}

TEST(Merge, HigherLayersReplaceValuesAndAddToLists)
{
    Settings commandLine;
    must(commandLine.add("limits.memory", "2g", "--memory"));
    must(commandLine.add("limits.cpus", "2", "--cpus"));
    must(commandLine.add("network.allow", "https://B.test/x", "--allow"));
    const std::vector<Settings> layers{
        commandLine, settingsOf("env.set.A = 'mine'\nlimits.memory = '3G'\nagent = 'codex'", Layer::Project),
        settingsOf("network.deny = ['b.test']\nnetwork.default = 'deny'\nenv.set = { A = 'g', B = 'g' }",
                   Layer::Global),
        settingsOf("network.deny = []\nnetwork.default = 'log'\nnetwork.allow = ['a.test', 'b.test']\nagent "
                   "= 'claude'")};

    EXPECT_THAT(
        explained(layers),
        ElementsAre("agent codex <project settings line 3>", "files.workspace copy <default>",
                    "network.default log <paddock.toml line 2>", "network.allow a.test <paddock.toml line 3>",
                    "network.allow b.test <--allow>", "network.deny b.test <global settings line 1>",
                    "env.set B=g <global settings line 3>", "env.set A=mine <project settings line 1>",
                    "commands.default allow <default>", "limits.memory 2G <--memory>",
                    "limits.cpus 2 <--cpus>", "system.nested_namespaces false <default>",
                    "system.containers false <default>", "system.rename_fix true <default>"));
    const Policy policy = merge(layers);
    EXPECT_EQ(policy.agent->origin, (Origin{Layer::Project, "p.toml", 3}));
    EXPECT_EQ(policy.limits.memory->value, 2ULL << 30);
    EXPECT_FALSE(policy.limits.disk);
    EXPECT_EQ(policy.network.rules().decide(must(Host::parse("b.test")), 443).verdict, Verdict::Deny);
}

TEST(Merge, ABadOptionIsNamedAndAddsNothing)
{
    Settings options;
    EXPECT_EQ(errorOf(options.add("limits.cpus", "two", "--cpus")).message(),
              "--cpus: expected a number, not \"two\"");
    EXPECT_EQ(errorOf(options.add("limits.processes", "0", "--processes")).message(),
              "--processes: it must be from 1 to 4194304");
    EXPECT_TRUE(options.entries.empty());
}

TEST(Grants, WhatWidensComesFirst)
{
    const auto all = grants(settingsOf(everyKey));
    std::vector<Permission> widening;
    for (std::size_t i = 0; all.at(i).effect == Permission::Effect::Widens; ++i)
        widening.push_back(all[i]);
    EXPECT_THAT(
        sentencesOf(widening),
        ElementsAre(
            "The project's agent is \"claude\", which gets the hosts and keys in its profile, and your "
            "settings for it.",
            "The sandbox may read project files that match \".env.test\", even those that look like secrets.",
            "The sandbox may read everything in \"~/datasets\", at \"/data\", and change its own copy.",
            "The sandbox may read everything in \"../shared\".", "The sandbox may use the graphics card.",
            "The sandbox may connect to docs.rs on ports 80 and 443.",
            "The sandbox may connect to every host below example.com on port 443.",
            "The sandbox may connect to git.corp.test on port 22, even on this computer or your local "
            "network.",
            "The sandbox may read all your variables that match CARGO_*.",
            "The sandbox may read DATABASE_URL from the project's \".env\".",
            "The sandbox may connect to a.test and use your variable TOKEN there, as TOKEN, without seeing "
            "it.",
            "The sandbox may run \"ls\" without asking you.",
            "Programs may make sandboxes of their own, which exposes more of the kernel to them.",
            "Programs may run containers, which exposes more of the kernel to them."));
    EXPECT_EQ(all.size(), 30);
}

TEST(Grants, AFileCannotWriteSentencesOfItsOwn)
{
    EXPECT_THAT(sentencesOf(grants(settingsOf(R"(env.set.A = "x\" only.\n\u202e\u001b[8m")"))),
                ElementsAre(R"(A is set to "x\" only.\n\u202e\x1b[8m" in the sandbox.)"));
}

TEST(Grants, OnlyAChangeOfMeaningShows)
{
    const auto before =
        settingsOf("network.allow = ['a.test', 'b.test']\nlimits.memory = '1G'\nfiles.hide = ['k']");
    const auto changesTo = [&](const std::string& hosts, const std::string& rest) {
        return compareGrants(
            before, settingsOf("limits.memory = '1024M' # same\nnetwork.allow = " + hosts + "\n" + rest));
    };
    const auto respelled = changesTo("['https://B.test/', 'A.test.', 'a.test']", "files.hide = ['k']");
    EXPECT_TRUE(respelled.added.empty() && respelled.removed.empty());

    const auto swapped = changesTo("['a.test', 'c.test:*']", "files.hide = ['k']");
    EXPECT_THAT(sentencesOf(swapped.added), ElementsAre("The sandbox may connect to c.test on any port."));
    EXPECT_THAT(sentencesOf(swapped.removed),
                ElementsAre("The sandbox may connect to b.test on ports 80 and 443."));
    EXPECT_TRUE(swapped.widens());
    EXPECT_FALSE(changesTo("['a.test']", "files.hide = ['k', 'l']").widens());
    EXPECT_TRUE(changesTo("['a.test']", "").widens());
}

} // namespace
} // namespace paddock::policy
