#include "tests/support/cli/cli_test.h"

namespace paddock::test {
namespace {

using CommandLine = CliTest;
using testing::HasSubstr;

TEST_F(CommandLine, TheHelpBeginsWithAnExampleAndTheEverydayCommandsAndGroupsAllOthers)
{
    const std::string help = succeed({"--help"});
    EXPECT_THAT(help, testing::ContainsRegex(
                          "For example:\n  paddock run .*\nEvery day:\n  run .*\n  export .*\n\nRunning"));
    EXPECT_THAT(help, HasSubstr("\n  daemon "));
    EXPECT_THAT(help, testing::Not(HasSubstr("Other commands")));
    EXPECT_EQ(paddock({}).err, help);
}

TEST_F(CommandLine, CommandsThatOnlyReadTakeTheProjectsOneSandbox)
{
    project.write("src/file", "one\n");
    const TempFolder other;
    ASSERT_EQ(outside("cd " + other.path() + " && paddock run --name elsewhere -- touch other").status, 0);
    EXPECT_THAT(paddock({"diff"}).err, HasSubstr("this project has no sandbox"));

    succeed({"run", "--detach", "--name", "only"});
    succeed({"exec", "only", "--", "sh", "-c", "echo two >> src/file"});
    succeed({"snapshot", "only", "kept"});
    EXPECT_THAT(outside("cd src && paddock diff").out, HasSubstr("+two"));
    EXPECT_THAT(succeed({"compare", "start"}), HasSubstr("+two"));
    EXPECT_THAT(succeed({"origin", "src/file"}), HasSubstr("echo two"));
    EXPECT_THAT(succeed({"snapshots"}), HasSubstr("kept"));
    for (const char* command : {"events", "audit", "limits", "ports", "propose"})
        EXPECT_EQ(paddock({command}).status, 0) << command;

    for (const Words& wrong :
         {Words{"export"}, Words{"rm"}, Words{"origin"}, Words{"snapshots", "--rm", "kept"},
          Words{"limits", "--memory", "1G"}, Words{"propose", "--allow"}})
        EXPECT_EQ(paddock(wrong).status, 2) << wrong[0];
    EXPECT_THAT(succeed({"snapshots", "only"}), HasSubstr("kept"));

    succeed({"fork", "only", "second"});
    const Outcome unclear = paddock({"diff"});
    EXPECT_EQ(unclear.status, 2);
    EXPECT_THAT(unclear.err, HasSubstr("only, second"));
}

} // namespace
} // namespace paddock::test
