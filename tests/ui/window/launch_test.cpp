#include "tests/ui/window/window_test.h"
#include "ui/client/caller.h"
#include "ui/kit/typed_command.h"

namespace paddock::test {
namespace {

TEST(TypedCommand, SplitsWordsAndLeavesTheRestToAShell)
{
    EXPECT_EQ(ui::argumentsOf(R"(  claude -p "fix it's bug" 'a $b' "" --x=1 )").join('|'),
              "claude|-p|fix it's bug|a $b||--x=1");
    EXPECT_TRUE(ui::argumentsOf("  ").isEmpty());
    for (const QString line :
         {"make && make test", "ls *.c", "echo \"$HOME\"", "CI=1 npm test", "echo 'open"})
        EXPECT_EQ(ui::argumentsOf(line), QStringList({"sh", "-c", line}));
}

TEST(LoginShell, AddsWhatTheUsersProfileSets)
{
    const TempFolder home;
    home.write(".profile", ". ~/.bashrc\n");
    home.write(".bashrc", "case $- in *i*) ;; *) return;; esac\necho Welcome=yes\n"
                          "export PATH=$HOME/.nvm/bin:$PATH LINES_OF='a\nb' STARTED_IN=$PWD\n");
    auto environment = ui::loginEnvironment(
        {{"HOME", home.path()}, {"SHELL", "/bin/bash"}, {"PATH", "/opt/own:/usr/bin"}}, 30000);
    EXPECT_THAT(environment["PATH"], HasSubstr(home.path(".nvm/bin")));
    EXPECT_THAT(environment["PATH"], HasSubstr("/opt/own"));
    EXPECT_EQ(environment["LINES_OF"], "a\nb");
    EXPECT_EQ(environment["STARTED_IN"], home.path());
    EXPECT_FALSE(environment.contains("Welcome"));
}

TEST(LoginShell, FallsBackWhenItHangsOrIsMissing)
{
    const TempFolder home;
    home.write(".profile", "export FROM_PROFILE=1; exec sleep 600\n");
    for (const char* shell : {"/bin/bash", "/no/such/shell", "/bin/false"}) {
        const sys::Environment own{{"HOME", home.path()}, {"SHELL", shell}, {"PATH", "/usr/bin"}};
        EXPECT_EQ(ui::loginEnvironment(own, 300), own) << shell;
    }
}

} // namespace
} // namespace paddock::test
