// Tools in the layouts that their installers make. Each stand-in reads what the real one needs.

#include "tests/isolation/tools/tools_test.h"

namespace paddock::test {

class InstalledTools : public ToolsTest {
protected:
    void expectSameInside(const std::string& commands, const std::string& expected) const
    {
        EXPECT_EQ(onHost(commands), expected);
        EXPECT_EQ(inSandbox(commands), expected);
    }

    /// The files beneath a folder that hold the word SECRET, as the host and as a sandbox see them.
    void expectSecretsOnlyOutside(const std::string& folder, int count) const
    {
        const std::string search = "{ grep -rl SECRET " + folder + " || true; }";
        EXPECT_EQ(onHost(search + " | wc -l"), std::to_string(count) + "\n");
        EXPECT_EQ(inSandbox(search), "");
    }
};

TEST_F(InstalledTools, VersionManagersChooseTheSameVersions)
{
    script(".nvm/versions/node/v22.1.0/bin/node", "echo node 22");
    home.write(".pyenv/version", "3.12.1");
    script(".pyenv/shims/python", "exec ~/.pyenv/versions/$(cat ~/.pyenv/version)/bin/python");
    script(".pyenv/versions/3.12.1/bin/python", "echo python 3.12");
    script(".cargo/bin/rustup", "exec ~/.rustup/toolchains/stable/bin/${0##*/}");
    script(".rustup/toolchains/stable/bin/rustc", "echo rustc stable");
    home.write(".tool-versions", "3.3");
    script(".asdf/shims/ruby", "exec ~/.asdf/installs/ruby/$(cat ~/.tool-versions)/bin/ruby");
    script(".asdf/installs/ruby/3.3/bin/ruby", "echo ruby 3.3");
    home.write(".config/mise/config.toml", "[tools]\ngo = '1.23'\n[env]\nDB = 'SECRET'\n");
    script(".local/bin/mise",
           "exec ~/.local/share/mise/installs/go/$(grep -o '1[.0-9]*' ~/.config/mise/config.toml)/go");
    script(".local/share/mise/installs/go/1.23/go", "echo go 1.23");
    onHost("cd; ln -s rustup .cargo/bin/rustc; mkdir .local/share/mise/shims; ln -s ~/.local/bin/mise "
           ".local/share/mise/shims/go");
    for (const char* folder : {".nvm/versions/node/v22.1.0/bin", ".pyenv/shims", ".cargo/bin", ".asdf/shims",
                               ".local/share/mise/shims"})
        putOnPath(home.path(folder));

    expectSameInside("node; python; rustc; ruby; go",
                     "node 22\npython 3.12\nrustc stable\nruby 3.3\ngo 1.23\n");
    EXPECT_EQ(inSandbox("bash -lc node"), "node 22\n");
    expectSecretsOnlyOutside("~", 1);
}

TEST_F(InstalledTools, LinksAndInterpretersLeadToTheirPackages)
{
    const std::string beside = "cat \"$(dirname \"$(readlink -f \"$0\")\")\"/";
    script(".local/share/claude/versions/2.1.0", "echo claude");
    script(".codex/packages/standalone/releases/r1/bin/codex", beside + "../resources/name");
    home.write(".codex/packages/standalone/releases/r1/resources/name", "codex\n");
    home.write(".codex/auth.json", "SECRET");
    home.write(".claude/.credentials.json", "SECRET");
    script(".npm-global/lib/node_modules/@acme/cli/cli.js", beside + "../../dependency/name");
    home.write(".npm-global/lib/node_modules/dependency/name", "npm prefix\n");
    home.write(".npm-global/etc/npmrc", "SECRET");
    script("apps/editor-1.2/editor", beside + "name");
    home.write("apps/editor-1.2/name", "unpacked\n");
    // A tool of pipx or uv: a virtual environment on an interpreter that is not on PATH.
    script("pythons/own/bin/python3", "cat ~/pythons/own/lib/name");
    home.write("pythons/own/lib/name", "pipx\n");
    home.write(".local/share/pipx/venvs/black/pyvenv.cfg", "");
    home.write(".local/share/pipx/venvs/black/bin/black",
               "#!" + home.path(".local/share/pipx/venvs/black/bin/python") + "\n", 0755);
    onHost(R"(cd; mkdir -p .local/bin .npm-global/bin
        ln -s ~/.local/share/claude/versions/2.1.0 .local/bin/claude
        ln -s releases/r1 .codex/packages/standalone/current
        ln -s ~/.codex/packages/standalone/current/bin/codex .local/bin/
        ln -s ../lib/node_modules/@acme/cli/cli.js .npm-global/bin/acme
        ln -s ../../apps/editor-1.2/editor ~/.local/share/pipx/venvs/black/bin/black .local/bin/
        ln -s ~/pythons/own/bin/python3 .local/share/pipx/venvs/black/bin/python
        ln -s nowhere .local/bin/dangling; ln -s loop .local/bin/loop; ln -s ~/.claude .local/bin/folder)");
    putOnPath(home.path(".local/bin") + ":" + home.path(".npm-global/bin"));

    expectSameInside("claude; codex; acme; editor; black", "claude\ncodex\nnpm prefix\nunpacked\npipx\n");
    EXPECT_EQ(succeed({"run", "--rm", "--", "codex"}), "codex\n");
    EXPECT_EQ(inSandbox("echo mine > ~/.codex/config.toml; cat ~/.codex/config.toml"), "mine\n");
    expectSecretsOnlyOutside("~", 3);
}

TEST_F(InstalledTools, BringNoCredentialsAndNothingElseOfTheHome)
{
    script(".nvm/versions/node/v22/bin/node", "echo node");
    script("miniforge/bin/conda", "cat ~/miniforge/etc/name");
    home.write("miniforge/etc/name", "conda\n");
    script("other-project/bin/build", "echo build");
    script("Downloads/loose", "echo loose");
    script(".cargo/bin/cargo", "echo cargo");
    script("top", "echo top");
    const Words secrets{".nvm/.npmrc",
                        ".nvm/versions/node/v22/etc/npmrc",
                        "miniforge/.condarc",
                        "miniforge/conda-meta/state",
                        "other-project/notes.txt",
                        "other-project/conf/db.yml",
                        "other-project/bin/.env",
                        "Downloads/tax.pdf",
                        ".cargo/credentials.toml",
                        ".ssh/id_ed25519",
                        ".bashrc",
                        ".local/share/app/history"};
    for (const auto& path : secrets)
        home.write(path, "SECRET");
    for (const char* folder : {".nvm/versions/node/v22/bin", "miniforge/bin", "other-project/bin",
                               "Downloads", ".cargo/bin", "", ".ssh", ".local/share"})
        putOnPath(home.path(folder));
    environment["JAVA_HOME"] = home.path();
    environment["GOMODCACHE"] = home.path(".ssh");

    expectSameInside("node; conda; build; loose; cargo; 'top'", "node\nconda\nbuild\nloose\ncargo\ntop\n");
    expectSecretsOnlyOutside("~", static_cast<int>(secrets.size()));
}

TEST_F(InstalledTools, ALinkInTheProjectGrantsNothing)
{
    script("private/bin/tool", "echo SECRET");
    onHost("ln -s ~/private/bin bin; mkdir sbin; ln -s ~/private/bin/tool sbin/tool");
    putOnPath(project.path("bin") + ":" + project.path("sbin"));
    EXPECT_EQ(onHost("tool"), "SECRET\n");
    expectSecretsOnlyOutside("~", 1);
    EXPECT_NE(paddock({"run", "--rm", "--", "sbin/tool"}).status, 0);
}

TEST_F(InstalledTools, AreReadOnlyButTheAgentInstallsBesideThem)
{
    script(".local/bin/hosts", "echo host");
    script(".nvm/versions/node/v22/bin/node", "echo node");
    home.write(".local/lib/python3/site-packages/hosts.py", "");
    script(".local/share/uv/tools/ruff/bin/ruff", "echo ruff");
    onHost("ln -s ~/.local/share/uv/tools/ruff/bin/ruff ~/.local/bin/");
    putOnPath(home.path(".local/bin"));
    const std::string before = describeTree(home.path());

    for (const char* file : {"~/.local/bin/hosts", "~/.nvm/new", "~/.local/share/uv/tools/ruff/bin/ruff"})
        EXPECT_THAT(inside(std::string("echo x > ") + file).err, HasSubstr("Read-only file system"));
    inKeptHome(R"(cd ~/.local; printf '#!/bin/sh\necho own\n' > bin/own; chmod +x bin/own; ln -sf own bin/ruff
        mkdir -p share/uv/tools/own state/agent; touch lib/python3/site-packages/own.py)");
    EXPECT_EQ(inSandbox("hosts; own; ruff; ls ~/.local/lib/python3/site-packages"),
              "host\nown\nruff\nhosts.py\nown.py\n");
    EXPECT_EQ(succeed({"run", "--rm", "--", "own"}), "own\n");
    EXPECT_EQ(describeTree(home.path()), before);
}

TEST_F(InstalledTools, ARelocatedCargoHomeIsWritableAndHasNoToken)
{
    const TempFolder disk;
    disk.write("cargo/bin/cargo",
               "#!/bin/sh\nflock $CARGO_HOME/.package-cache cat $CARGO_HOME/registry/crate\n", 0755);
    disk.write("cargo/registry/crate", "cached\n");
    disk.write("cargo/credentials.toml", "token = 'SECRET'");
    environment["CARGO_HOME"] = disk.path("cargo");
    putOnPath(disk.path("cargo/bin"));

    const std::string before = describeTree(disk.path());
    EXPECT_EQ(inKeptHome("cargo; echo own > $CARGO_HOME/bin/own"), "cached\n");
    EXPECT_EQ(inSandbox("cat $CARGO_HOME/bin/own"), "own\n");
    EXPECT_EQ(describeTree(disk.path()), before);
    expectSecretsOnlyOutside("$CARGO_HOME", 1);
}

TEST_F(InstalledTools, FoldersOfTheHomeMayBeLinksToAnotherDisk)
{
    const TempFolder disk;
    disk.write("local/bin/tool", "#!/bin/sh\ncat ~/.cache/pip/wheel ~/.nvm/name\n", 0755);
    disk.write("local/share/app/history", "SECRET");
    disk.write("cache/pip/wheel", "wheel\n");
    disk.write("nvm/name", "nvm\n");
    onHost("for name in local cache nvm; do ln -s " + disk.path() + "/$name ~/.$name; done");
    putOnPath(home.path(".local/bin"));

    expectSameInside("tool", "wheel\nnvm\n");
    inSandbox("mkdir -p ~/.local/state/agent ~/.cache/agent; touch ~/.cache/pip/new");
    expectSecretsOnlyOutside("~/.local/ " + disk.path("cache"), 1);
    EXPECT_FALSE(disk.has("cache/pip/new"));
}

TEST_F(InstalledTools, MirrorsAreCarriedOverWithoutTheirTokens)
{
    home.write(".npmrc",
               "registry=https://mirror.example.test/npm/\n//mirror.example.test/npm/:_authToken=SECRET\n");
    home.write(".config/pip/pip.conf",
               "[global]\nindex-url = https://me:SECRET@mirror.example.test/simple\n");
    environment["UV_DEFAULT_INDEX"] = "https://SECRET@mirror.example.test/uv";
    EXPECT_EQ(inSandbox("cat ~/.npmrc ~/.config/pip/pip.conf; echo $UV_DEFAULT_INDEX"),
              "registry=https://mirror.example.test/npm/\n[global]\nindex-url = "
              "https://mirror.example.test/simple\n"
              "https://mirror.example.test/uv\n");

    // They follow the host's until the agent has changed them.
    home.write(".npmrc", "registry=https://second.example.test/\n");
    EXPECT_EQ(inKeptHome("cat ~/.npmrc; echo own > ~/.npmrc"), "registry=https://second.example.test/\n");
    home.write(".npmrc", "registry=https://third.example.test/\n");
    onHost("rm ~/.config/pip/pip.conf");
    EXPECT_EQ(inSandbox("cat ~/.npmrc; test ! -e ~/.config/pip/pip.conf"), "own\n");
}

} // namespace paddock::test
