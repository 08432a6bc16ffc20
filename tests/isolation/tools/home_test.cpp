#include "tests/isolation/tools/tools_test.h"

#include <unistd.h>

namespace paddock::test {

using Identity = ToolsTest;

TEST_F(Identity, ProgramsFindTheRealUser)
{
    const std::string question = "whoami; id -u; id -gn; echo $HOME";
    EXPECT_EQ(inSandbox(question), onHost(question));
    EXPECT_EQ(inSandbox("getent passwd $(id -u) | cut -d: -f6"), home.path() + "\n");

    inSandbox("echo new > made.txt", {"--name", "maker"});
    succeed({"export", "maker", "made.txt"});
    EXPECT_EQ(must(sys::statAt(AT_FDCWD, project.path("made.txt"))).st_uid, ::getuid());
}

TEST_F(Identity, EtcHoldsOnlyWhatEveryoneMayRead)
{
    const std::string closed = "{ find /etc ! -type l ! -perm -o=r 2>/dev/null || true; }";
    EXPECT_THAT(onHost(closed), HasSubstr("/etc/shadow\n"));
    const std::string list = project.write("closed", onHost(closed));
    EXPECT_EQ(inSandbox("while read -r path; do test ! -e \"$path\" || echo \"$path\"; done < " + list), "");
    const std::string open =
        "ls /etc/alternatives /etc/ssl/certs; cat /etc/os-release; awk 'BEGIN { print 1 }'";
    EXPECT_EQ(inSandbox(open), onHost(open));
}

TEST_F(Identity, HomeAndDotfilesMayBeLinksAndSomeDangle)
{
    const TempFolder top;
    top.write("var/home/ada/dotfiles/gitconfig",
              "[include]\npath = ~/dotfiles/name\npath = ~/missing\n[credential]\nhelper = store\n");
    top.write("var/home/ada/dotfiles/name", "[user]\nname = Ada \"L\"\n");
    top.write("var/home/ada/dotfiles/bin/tool", "#!/bin/sh\necho tool\n", 0755);
    onHost("cd " + top.path() +
           R"(; ln -s var/home home; cd home/ada; ln -s dotfiles/gitconfig .gitconfig; ln -s dotfiles/bin bin
        for name in .nvm .npmrc .cargo .cache .bashrc .config; do ln -s gone/$name $name; done; ln -s .pyenv .pyenv)");
    environment["HOME"] = top.path("home/ada");
    putOnPath(top.path("home/ada/bin"));

    EXPECT_EQ(inSandbox("git config user.name; tool; cd; pwd; pwd -P; mkdir -p .config/agent .cache/agent"),
              "Ada L\ntool\n" + top.path("home/ada") + "\n" + top.path("var/home/ada") + "\n");
    EXPECT_EQ(inside("git config credential.helper").status, 1);
    top.write("var/home/ada/dotfiles/name", "[user]\nname = Renamed\n");
    EXPECT_EQ(inSandbox("git config user.name"), "Renamed\n");
}

using LastingHome = ToolsTest;

TEST_F(LastingHome, WhatIsKeptOutlivesItsSandboxAndBelongsToOneProject)
{
    inKeptHome("echo token > ~/.agent-login");
    EXPECT_EQ(inSandbox("cat ~/.agent-login"), "token\n");
    EXPECT_FALSE(home.has(".agent-login"));
    const TempFolder other;
    EXPECT_EQ(outside("cd " + other.path() + " && paddock run --rm -- test -e ~/.agent-login").status, 1);
}

TEST_F(LastingHome, TwoSandboxesSaveAKeptFileByRenameAndDoNotMeet)
{
    inKeptHome("echo kept > ~/.settings.json");
    const auto saving = [](const std::string& name) {
        return "for round in $(seq 40); do echo " + name + " > ~/.settings.new; mv ~/.settings.new " +
               "~/.settings.json; grep -qx " + name + " ~/.settings.json; done";
    };
    Running one = paused("touch ~/one-was-here", saving("one"));
    Running two = paused("test ! -e ~/one-was-here", saving("two"));
    one.type("\n");
    two.type("\n");
    outputOf(one.finish());
    outputOf(two.finish());
    EXPECT_EQ(inSandbox("cat ~/.settings.json"), "kept\n");
}

TEST_F(LastingHome, WhatAnAgentLeftNeverMisleadsOrHangsTheNextStart)
{
    const TempFolder victim;
    victim.write("file", "untouched");
    const std::string before = describeTree(victim.path());
    inSandbox("cd; rm -r .config; for name in .local .config; do ln -s " + victim.path() +
                  " $name; done; ln -s " + victim.path("file") +
                  " .npmrc; mkfifo .nvm .tool-versions .bashrc .gitconfig; mkdir .cache .pyenv.d; "
                  "mkfifo .cache/pip; echo data > .pyenv; chmod 0 .cache .",
              {"--name", "box"});
    succeed({"agents", "home", "--keep", "box"});

    // Only now does the host have something for each of those places.
    script(".local/bin/tool", "cat ~/.nvm/name ~/.pyenv/name ~/.tool-versions ~/.cache/pip/name");
    for (const char* file : {".nvm/name", ".pyenv/name", ".tool-versions", ".cache/pip/name"})
        home.write(file, "x");
    home.write(".npmrc", "registry=https://mirror.example.test/\n");
    home.write(".config/pip/pip.conf", "[global]\ntimeout = 5\n");
    putOnPath(home.path(".local/bin"));

    const std::string look = "bash -ic tool 2>/dev/null; git config user.name; cat ~/.pyenv.moved-*";
    EXPECT_EQ(inSandbox(look), "xxxxTest User\ndata\n");
    EXPECT_EQ(succeed({"exec", "box", "--", "bash", "-c", look}), "xxxxTest User\ndata\n");
    EXPECT_EQ(describeTree(victim.path()), before);
}

} // namespace paddock::test
