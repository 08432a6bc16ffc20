// Real toolchains, from install.sh and the "tools" group of packages. Every package that they install is
// made here.

#include "tests/isolation/tools/tools_test.h"

namespace paddock::test {

class Toolchains : public ToolsTest {
protected:
    // A conda prefix outside the home and the system's folders, found through PATH alone.
    Toolchains() { putOnPath(PADDOCK_TOOLS_PREFIX "/bin"); }

    /// Serves the folder `registry` on the host while `commands` run there. No sandbox can reach it.
    void withRegistry(const std::string& commands) const
    {
        Running server({"/usr/bin/python3", "-u", "-m", "http.server", "-b", "127.0.0.1", "8080"},
                       environment, registry.path());
        server.await("Serving");
        onHost(commands);
    }

    void publishNodePackage() const
    {
        registry.write("package/package.json", R"({"name": "greet", "version": "1.0.0"})");
        registry.write("package/index.js", "module.exports = 'hello'");
        const auto sum =
            onHost("cd " + registry.path() + "; tar czf greet-1.0.0.tgz package; sha1sum greet-1.0.0.tgz")
                .substr(0, 40);
        registry.write(
            "greet",
            R"({"name": "greet", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": {"name": "greet",
            "version": "1.0.0", "dist": {"tarball": "http://127.0.0.1:8080/greet-1.0.0.tgz", "shasum": ")" +
                sum + "\"}}}}");
        home.write(".npmrc", "registry=http://127.0.0.1:8080/\n//127.0.0.1:8080/"
                             ":_authToken=token\naudit=false\nupdate-notifier=false\n");
        project.write("package.json", R"json({"name": "app", "dependencies": {"greet": "1.0.0"},
            "scripts": {"start": "node -p \"require('greet')\""}})json");
        project.write(".gitignore", "node_modules\n");
    }

    /// Runs a script in a sandbox that must leave the project and the host's home as they are.
    std::string withoutTrace(const std::string& commands) const
    {
        const std::string before = describeTree(home.path());
        std::string output =
            inSandbox("exec 2>&1; " + commands + "; git status --porcelain", {"--name", "build"});
        EXPECT_EQ(succeed({"diff", "build"}), "");
        EXPECT_TRUE(describeTree(home.path()) == before);
        succeed({"rm", "--force", "build"});
        return output;
    }

    void takeScreenshot(const std::string& options) const
    {
        project.write("page.html", "<body style='background: rgb(0, 128, 255)'>");
        EXPECT_THAT(
            inSandbox("chromium --headless --disable-gpu --no-first-run --disable-background-networking "
                      "--disable-component-update --window-size=320,240 --screenshot=/tmp/page.png " +
                          options + " page.html; od -An -tu1 -N24 -w24 /tmp/page.png | tr -s ' '",
                      {"--rm", "--no-ask"}),
            testing::EndsWith(" 137 80 78 71 13 10 26 10 0 0 0 13 73 72 68 82 0 0 1 64 0 0 0 240\n"));
    }

    TempFolder registry;
};

TEST_F(Toolchains, NpmInstallsOfflineFromTheHostsCache)
{
    publishNodePackage();
    withRegistry("npm install");
    commitAll();
    EXPECT_EQ(withoutTrace("npm ci --offline --silent; npm start --silent; npm config get registry; cat "
                           "~/.npmrc | grep -c token || true"),
              "hello\nhttp://127.0.0.1:8080/\n0\n");
    const std::string question = "node -p 'os.userInfo().username + process.version'";
    EXPECT_EQ(inSandbox(question), onHost(question));
}

TEST_F(Toolchains, PnpmKeepsItsStoreAndReinstallsNothing)
{
    publishNodePackage();
    withRegistry("pnpm install");
    commitAll();
    EXPECT_THAT(withoutTrace("pnpm install --offline"), HasSubstr("Already up to date"));
    EXPECT_EQ(
        withoutTrace(
            "pnpm store path; rm -r node_modules; pnpm install --offline --silent; pnpm --silent start"),
        onHost("pnpm store path") + "hello\n");
}

TEST_F(Toolchains, UvSyncsOfflineAndReinstallsNothing)
{
    registry.write("wheel/greet.py", "word = 'hello'\n");
    registry.write("wheel/greet-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: greet\nVersion: 1\n");
    registry.write("wheel/greet-1.dist-info/WHEEL",
                   "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n");
    registry.write("wheel/greet-1.dist-info/RECORD", "");
    onHost("cd " + registry.path("wheel") +
           "; mkdir ../greet; python3 -m zipfile -c ../greet/greet-1-py3-none-any.whl *");
    home.write(".config/uv/uv.toml", "[[index]]\nurl = 'http://127.0.0.1:8080/'\ndefault = true\n");
    project.write(
        "pyproject.toml",
        "[project]\nname = 'app'\nversion = '1'\nrequires-python = '>=3.9'\ndependencies = ['greet']\n");
    withRegistry("uv sync --no-python-downloads");
    commitAll();

    const std::string use = "uv run --offline python -c 'import greet; print(greet.word)'";
    EXPECT_EQ(withoutTrace(use), "hello\n");
    EXPECT_THAT(withoutTrace("rm -r .venv; " + use),
                testing::AllOf(testing::EndsWith("hello\n"), Not(HasSubstr("warning"))));
}

TEST_F(Toolchains, CargoBuildsOfflineAndRebuildsNothing)
{
    const TempFolder disk;
    environment["CARGO_HOME"] = disk.path();
    registry.write("Cargo.toml", "[package]\nname = 'greet'\nversion = '1.0.0'\n");
    registry.write("src/lib.rs", "pub const WORD: &str = \"hello\";\n");
    project.write("Cargo.toml",
                  "[package]\nname = 'app'\nversion = '1.0.0'\n[dependencies]\ngreet = { git = 'file://" +
                      registry.path() + "' }\n");
    project.write("src/main.rs", "fn main() { println!(\"{}\", greet::WORD); }\n");
    project.write(".gitignore", "target\n");
    disk.write("config.toml", "[build]\nrustflags = ['-C', 'debuginfo=1']\n");
    onHost("(cd " + registry.path() + "; git init -q; git add -A; git commit -qm greet); cargo build");
    commitAll();

    const std::string before = describeTree(disk.path());
    EXPECT_THAT(withoutTrace("cargo run --offline"),
                testing::AllOf(testing::EndsWith("hello\n"), Not(HasSubstr("Compiling"))));
    EXPECT_THAT(withoutTrace("touch src/main.rs; cargo run --offline"),
                testing::AllOf(HasSubstr("Compiling app"), Not(HasSubstr("Compiling greet"))));
    EXPECT_THAT(withoutTrace("cargo clean; cargo run --offline"),
                testing::AllOf(HasSubstr("Compiling greet"), testing::EndsWith("hello\n")));
    EXPECT_TRUE(describeTree(disk.path()) == before);
}

TEST_F(Toolchains, JavacCompilesAndJavaKnowsTheUser)
{
    project.write("Who.java", R"(class Who { public static void main(String[] arguments) throws Exception {
        java.security.MessageDigest.getInstance("SHA-256");
        java.net.InetAddress.getLocalHost();
        System.out.println(System.getProperty("user.name") + " " + System.getProperty("user.home")); } })");
    EXPECT_EQ(inSandbox("javac Who.java; java Who"), onHost("echo $(whoami) $HOME"));
}

TEST_F(Toolchains, SshReachesAnAllowedHostWithAKeyMadeInside)
{
    const TempFolder server;
    server.write(
        "authorized",
        inKeptHome("ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/id_ed25519 >&2; cat ~/.ssh/id_ed25519.pub"));
    onHost("ssh-keygen -q -t ed25519 -N '' -f " + server.path("key"));
    const auto settings =
        server.write("settings", std::string("ListenAddress ") + publicAddress + ":22\nHostKey " +
                                     server.path("key") + "\nAuthorizedKeysFile " +
                                     server.path("authorized") + "\nStrictModes no\nPidFile none\n");
    Running sshd({"/bin/sh", "-c", "exec " PADDOCK_TOOLS_PREFIX "/bin/sshd -D -e -f " + settings + " 2>&1"},
                 environment, "/");
    sshd.await("listening");

    const std::string login =
        "/usr/bin/ssh -o BatchMode=yes -o StrictHostKeyChecking=accept-new docs.example.test echo hello";
    EXPECT_EQ(inSandbox(login, {"--rm", "--no-ask", "--allow", "docs.example.test:22"}), "hello\n");
    EXPECT_EQ(inside(login, {"--rm", "--no-ask"}).status, 255);
}

TEST_F(Toolchains, PostgresRunsAThrowAwayDatabase)
{
    EXPECT_EQ(
        inSandbox("{ initdb --no-sync -A trust /tmp/db; pg_ctl -D /tmp/db -l /tmp/log -o '-F -k /tmp' -w "
                  "start; } >&2; "
                  "psql -h localhost -qAt postgres -c 'create table t as select generate_series(1, 100) n' "
                  "-c 'select sum(n) from t'; pg_ctl -D /tmp/db stop >&2"),
        "5050\n");
}

TEST_F(Toolchains, ChromiumTakesAScreenshotWithoutItsOwnSandbox)
{
    takeScreenshot("--no-sandbox");
    EXPECT_THAT(inside("chromium --headless --dump-dom page.html", {"--rm", "--no-ask"}).err,
                HasSubstr("sandbox"));
}

TEST_F(Toolchains, ChromiumKeepsItsOwnSandboxWithNestedNamespaces)
{
    project.write("paddock.toml", "[system]\nnested_namespaces = true\n");
    succeed({"trust"});
    takeScreenshot("");
}

} // namespace paddock::test
