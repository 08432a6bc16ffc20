#include "tests/setup/agents/stand_in.h"

namespace paddock::test {
namespace {

using Proposal = StandInTest;

TEST_F(Proposal, ComesFromLockFilesRemotesAndTheAgentAndNeedsTrust)
{
    install("claude");
    install("gemini");
    project.write("GEMINI.md", "");
    project.write("package-lock.json", R"({"resolved": "https://evil.example.test/a.tgz"})");
    project.write("crates/a\nallow = 5/Cargo.toml", "");
    project.write("node_modules/dep/go.mod", "");
    commitAll();
    outside("git remote add origin git@github.com:acme/app.git; git remote add near ../a:b; "
            "git remote add work https://me:hunter2@api.example.test/app.git");

    const std::string printed = succeed({"init", "--dry-run"});
    EXPECT_FALSE(project.has("paddock.toml"));
    EXPECT_EQ(printed, R"(version = 1
agent = "gemini"

[network]
default = "ask"
presets = [
    "npm", # for package-lock.json
    "cargo", # for crates/a\nallow = 5/Cargo.toml
    "github", # for the git remote origin
]
allow = [
    "api.example.test", # for the git remote work
]
)");
    EXPECT_EQ(succeed({"init"}), printed);
    EXPECT_EQ(project.read("paddock.toml"), printed);
    EXPECT_THAT(paddock({"run"}).err, HasSubstr("paddock trust"));
    EXPECT_THAT(succeed({"trust"}), HasSubstr("api.example.test"));
    EXPECT_THAT(
        outside("git worktree add -q ~/linked; cd ~/linked; paddock init --dry-run --agent codex").out,
        AllOf(HasSubstr("\"github\""), HasSubstr("\"codex\"")));
}

TEST_F(Proposal, NeverOverwritesOrFollowsALink)
{
    project.write("paddock.toml", "# mine");
    const Outcome refused = paddock({"init"});
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.err, HasSubstr("left as it is"));
    EXPECT_EQ(project.read("paddock.toml"), "# mine");
    EXPECT_EQ(outside("ln -sf ~/planted paddock.toml; paddock init").status, 1);
    EXPECT_FALSE(home.has("planted"));
    EXPECT_EQ(outside("rm paddock.toml; paddock init && paddock trust").status, 0);
}

} // namespace
} // namespace paddock::test
