#include "core/policy/model/environment.h"
#include "tests/policy/model/samples.h"
#include "tests/support/world/temp_folder.h"

#include <sys/stat.h>

namespace paddock::policy {
namespace {

using test::errorOf;
using test::must;
using testing::HasSubstr;

TEST(Environment, DotenvFilesAsPeopleWriteThem)
{
    EXPECT_EQ(must(parseDotenv("\xef\xbb\xbf"
                               "A=1\r\n"
                               "# B=no\n"
                               "\n"
                               "export C = two words # note\n"
                               "D=a#b=$HOME\n"
                               "E=\"x\\n\\\"y\\\" # kept\" # note\n"
                               "F='line\\n\r\nG=inside'\n"
                               "not a variable\n"
                               "H=")),
              (sys::Environment{{"A", "1"},
                                {"C", "two words"},
                                {"D", "a#b=$HOME"},
                                {"E", "x\n\"y\" # kept"},
                                {"F", "line\\n\nG=inside"},
                                {"H", ""}}));
    EXPECT_EQ(errorOf(parseDotenv("A=1\nB=\"secret\n")).message(), "the quote on line 2 is never closed");
}

TEST(Environment, OnlyChosenVariablesPass)
{
    const test::TempFolder project;
    project.write(".env", "URL=file\nMODE=file\nSECRET=file\n");
    const auto policy =
        merge({settingsOf("[env]\npass = ['CARGO_*', 'URL']\nset.MODE = 'set'\n"
                          "from_file = { '.env' = ['URL', 'MODE', 'GONE'], 'none' = ['X'] }")});
    std::vector<std::string> notices;
    EXPECT_EQ(must(variablesFor(policy.env, {{"CARGO_HOME", "c"}, {"MY_CARGO_KEY", "k"}, {"URL", "caller"}},
                                project.path(), notices)),
              (sys::Environment{{"CARGO_HOME", "c"}, {"URL", "file"}, {"MODE", "set"}}));
    EXPECT_THAT(notices, testing::ElementsAre("GONE was not taken from .env, which does not set it.",
                                              "X was not taken from none, which does not exist."));
}

TEST(Environment, ALinkMayNotLeaveTheProject)
{
    const test::TempFolder top;
    top.write("outside", "A=1");
    top.write("project/inside", "A=1");
    ASSERT_EQ(::symlink("../outside", top.path("project/out").c_str()), 0);
    ASSERT_EQ(::symlink("inside", top.path("project/in").c_str()), 0);
    ASSERT_EQ(::mkfifo(top.path("project/fifo").c_str(), 0600), 0);
    const auto from = [&](const std::string& file) {
        std::vector<std::string> notices;
        return variablesFor(merge({settingsOf("env.from_file." + file + " = ['A']")}).env, {},
                            top.path("project"), notices);
    };
    EXPECT_EQ(must(from("in")).at("A"), "1");
    EXPECT_THAT(errorOf(from("out")).message(), HasSubstr("leaves the project"));
    EXPECT_THAT(errorOf(from("fifo")).message(), HasSubstr("not a regular file"));
}

} // namespace
} // namespace paddock::policy
