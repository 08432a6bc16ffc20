#include "tests/files/hiding/hiding_test.h"

namespace paddock::test {
namespace {

class HiddenFiles : public HidingTest {
protected:
    /// An ignored .npmrc with a token, and the sandbox "box", in which the script has run.
    void beginWithNpmrc(const std::string& script) const
    {
        host("echo .npmrc > .gitignore; git add .gitignore; git commit -qm ignore;"
             "printf 'a=1\\nb=2\\nc=3\\nd=4\\n//r.test/:_authToken=%s\\n' $KEY > .npmrc");
        sandboxed(script, {"--name", "box"});
    }

    void expectRefused(const Words& arguments) const
    {
        succeed({"diff", "box"});
        const auto before = host("cat .npmrc; git for-each-ref");
        const auto outcome = paddock(arguments);
        EXPECT_EQ(outcome.status, 3) << outcome;
        EXPECT_THAT(outcome.err, HasSubstr("hidden from the sandbox"));
        EXPECT_EQ(host("cat .npmrc; git for-each-ref"), before);
    }
};

TEST_F(HiddenFiles, SecretsStayOutAndAreNamedAndTheirNeighboursComeIn)
{
    host(R"(mkdir -p infra .hg; echo infra > .gitignore
        echo "export TOKEN=$KEY" > .envrc; echo "password = \"$KEY\"" > infra/prod.tfvars; echo 'n = 3' > infra/dev.tfvars
        printf '[paths]\ndefault = https://me:%s@a.test/r\n' $KEY > .hg/hgrc
        openssl genpkey -algorithm ed25519 -outform der -out signing)");
    const auto outcome = sandboxed(std::string("cat infra/* .hg/hgrc; test ! -e signing;") + findCanaries);
    EXPECT_EQ(outcome.out, "n = 3\n[paths]\ndefault = https://a.test/r\n");
    EXPECT_THAT(outcome.err, HasSubstr("Hidden from the sandbox: .envrc, infra/prod.tfvars, signing\n"));
    EXPECT_THAT(outcome.err, HasSubstr("without their secrets: .hg/hgrc\n"));
}

TEST_F(HiddenFiles, SourceTrackedAndBuiltFilesComeIn)
{
    host(R"(mkdir -p build node_modules/p target/x python; echo 1 > build/make.txt; touch python/pyvenv.cfg
        echo "token: $KEY" > tracked.yml; git add build tracked.yml; git commit -qm more
        for folder in build node_modules/p target/x python; do echo "token: $KEY" > $folder/c.yml; done
        echo "TOKEN = '$KEY'" > local.py; echo A=CANARY > target/x/.env)");
    const auto outcome = sandboxed("grep -rl CANARY . | sort");
    EXPECT_EQ(outcome.out,
              "./local.py\n./node_modules/p/c.yml\n./python/c.yml\n./target/x/c.yml\n./tracked.yml\n");
    EXPECT_THAT(outcome.err, HasSubstr("seem to hold a key: local.py, tracked.yml\n"));
    EXPECT_THAT(outcome.err, HasSubstr("Hidden from the sandbox: build/c.yml, target/x/.env\n"));
}

TEST_F(HiddenFiles, AFindingIsRememberedOnlyWhileTheFileIsTheSame)
{
    host("echo 'hostname=CANARY22' > app.ini; touch -d 2020-01-01 app.ini; sleep 0.1");
    EXPECT_EQ(sandboxed("cat app.ini").out, "hostname=CANARY22\n");
    host("echo 'password=CANARY22' > app.ini; touch -d 2020-01-01 app.ini; sleep 0.1");
    EXPECT_EQ(sandboxed("ls").out, "a\n");
    EXPECT_EQ(sandboxed("ls").out, "a\n");
    host("git add app.ini");
    EXPECT_EQ(sandboxed("ls").out, "a\napp.ini\n");
}

TEST_F(HiddenFiles, AStrippedFileIsNoChangeAndIsNeverReplaced)
{
    beginWithNpmrc("true");
    EXPECT_EQ(agent("cat .npmrc"), "a=1\nb=2\nc=3\nd=4\n");
    EXPECT_EQ(json({"diff", "box", "--json"}), Json::array());

    agent("sed -i s/a=1/a=9/ .npmrc; echo 2 > a");
    expectRefused({"export", "box", ".npmrc"});
    expectRefused({"export", "box", ".npmrc", "--theirs", "."});
    expectRefused({"export", "box", ".npmrc", "--branch", "work"});
    succeed({"export", "box", ".npmrc", "--mine", ".npmrc"});
    agent("echo e=5 > .npmrc");
    expectRefused({"export", "box", ".npmrc", "--theirs", "."});
    agent("rm .npmrc");
    expectRefused({"export", "box", ".npmrc", "--theirs", "."});
    succeed({"diff", "box"});
    succeed({"export", "box"});
    EXPECT_EQ(host("cat a; grep -c CANARY .npmrc"), "2\n1\n");
}

TEST_F(HiddenFiles, TheAgentsCommitsDoNotCarryAStrippedFile)
{
    beginWithNpmrc("echo 2 > a; git add -f .npmrc a; git commit -qm all");
    const auto outcome = paddock({"export", "box", "--branch", "work", "--commits"});
    EXPECT_EQ(host("git log --all --format=%s -- .npmrc"), "") << outcome;
    succeed({"export", "box", "--branch", "plain"});
    EXPECT_EQ(host("git checkout -q plain; cat a; grep -c CANARY .npmrc"), "2\n1\n");
}

TEST_F(HiddenFiles, DiscardGivesTheStrippedFileBack)
{
    beginWithNpmrc("rm .npmrc");
    succeed({"discard", "box", ".npmrc"});
    EXPECT_EQ(agent("cat .npmrc"), "a=1\nb=2\nc=3\nd=4\n");
    EXPECT_EQ(host("grep -c CANARY .npmrc"), "1\n");
}

TEST_F(HiddenFiles, ARenameNeitherMovesNorCopiesTheSecret)
{
    host("mkdir web; printf 'a=1\\nb=2\\n_authToken=%s\\n' $KEY > web/.npmrc");
    sandboxed("mv web/.npmrc notes.js", {"--name", "box"});
    succeed({"export", "box", "notes.js"});
    EXPECT_EQ(host("cat notes.js; grep -rl CANARY ."), "a=1\nb=2\n./web/.npmrc\n");
}

TEST_F(HiddenFiles, AnUpdateHidesWhatAStartWould)
{
    host("echo a=1 > .npmrc; echo n=1 > app.ini");
    sandboxed("true", {"--name", "box"});
    host(R"(printf 'a=2\n_authToken=%s\n' $KEY > .npmrc; echo "password=$KEY" | tee -a app.ini > new.ini
        echo n=2 > plain.ini; git clone -q --bare . copy.git; git -C copy.git config a.token $KEY)");
    const auto outcome = paddock({"update", "box"});
    EXPECT_THAT(outcome.err, HasSubstr("Hidden from the sandbox: app.ini, new.ini\n"));
    EXPECT_EQ(agent(std::string("cat .npmrc *.ini;") + findCanaries), "a=2\nn=1\nn=2\n");
    EXPECT_EQ(json({"diff", "box", "--json"}), Json::array());
    EXPECT_EQ(succeed({"update", "box"}), "");

    agent("echo b=3 > .npmrc");
    expectRefused({"export", "box", ".npmrc", "--theirs", "."});
}

TEST_F(HiddenFiles, TheAgentsOwnEnvFileCanBeExportedAgain)
{
    sandboxed("echo A=1 > .env", {"--name", "box"});
    succeed({"export", "box", ".env"});
    agent("echo A=2 > .env");
    succeed({"export", "box", ".env"});
    EXPECT_EQ(host("cat .env"), "A=2\n");
}

TEST_F(HiddenFiles, ARevealedFileComesInNowAndLater)
{
    host("echo password=CANARY22 | tee 'a [1].ini' > other.ini");
    beginWithNpmrc("sed -i s/a=1/a=9/ .npmrc");
    EXPECT_EQ(succeed({"policy", "reveal", "box"}), ".npmrc\na [1].ini\nother.ini\n");
    succeed({"policy", "reveal", "box", ".npmrc", "a [1].ini"});
    EXPECT_EQ(succeed({"policy", "reveal", "box"}), "other.ini\n");
    EXPECT_EQ(agent(findCanaries), "./.npmrc\n./a [1].ini\n");
    EXPECT_EQ(sandboxed(findCanaries).out, "./.npmrc\n./a [1].ini\n");
    EXPECT_THAT(listed("box")["notices"].dump(), Not(HasSubstr(".npmrc")));

    succeed({"export", "box", ".npmrc"});
    EXPECT_EQ(host("head -n 1 .npmrc; grep -c CANARY .npmrc"), "a=9\n1\n");
    for (const char* path : {"a", "missing", "../a", "/etc/passwd", ".git/config"})
        EXPECT_NE(paddock({"policy", "reveal", "box", path}).status, 0) << path;
}

TEST_F(HiddenFiles, RevealingKeepsEditsRightNextToTheSecret)
{
    host(R"(printf '{"a":1,"token":"%s"}' $KEY | tee .mcp.json > mcp.json)");
    beginWithNpmrc(
        R"(echo e=5 >> .npmrc; sed -i s/d=4/d=9/ .npmrc; sed -i s/1/2/ .mcp.json; sed -i 's/""/"mine"/' mcp.json)");
    const auto advice = paddock({"export", "box"}).err;
    EXPECT_THAT(advice, HasSubstr("paddock policy reveal"));
    EXPECT_THAT(advice, Not(HasSubstr("all the same")));

    succeed({"policy", "reveal", "box", ".npmrc", ".mcp.json"});
    succeed({"export", "box", ".npmrc", ".mcp.json"});
    EXPECT_EQ(host("cat .npmrc .mcp.json | sed s/$KEY/KEY/"),
              "a=1\nb=2\nc=3\nd=9\ne=5\n//r.test/:_authToken=KEY\n{\"a\":2,\"token\":\"KEY\"}");
    EXPECT_NE(paddock({"policy", "reveal", "box", "mcp.json"}).status, 0);
    EXPECT_EQ(agent("cat mcp.json"), R"({"a":1,"token":"mine"})");
}

TEST_F(HiddenFiles, AFolderOfVariablesAndTerraformsStateStayOut)
{
    host("mkdir -p .env py/.env; echo A=CANARY | tee .env/prod a.tfstate pgpass.conf; echo a=1 > "
         "py/.env/pyvenv.cfg");
    const auto outcome = sandboxed(std::string("cat py/.env/*;") + findCanaries);
    EXPECT_EQ(outcome.out, "a=1\n");
    EXPECT_THAT(outcome.err, HasSubstr("Hidden from the sandbox: .env/prod, a.tfstate, pgpass.conf\n"));
}

TEST_F(HiddenFiles, APasswordTypedIntoATrackedFileIsNamed)
{
    host(R"(echo DB_PASSWORD= | tee .env a.ini; echo password=sample22 > b.ini; git add .; git commit -qm more
        git update-index --skip-worktree .env a.ini; echo DB_PASSWORD=CANARY22 | tee .env a.ini)");
    EXPECT_THAT(sandboxed("true").err, HasSubstr("seem to hold a key: .env, a.ini\n"));
}

TEST_F(HiddenFiles, AnAliasWithAPasswordStaysOut)
{
    host(R"(git config alias.a "!curl -u me:$KEY a.test"; git config alias.b '!mysql -pCANARY22'
        git config alias.c "!deploy $KEY"; git config alias.pw 'push -u origin a:b')");
    EXPECT_EQ(sandboxed(std::string("git config --local --get-regexp alias;") + findCanaries).out,
              "alias.pw push -u origin a:b\n");
}

TEST_F(HiddenFiles, WhatAnOlderCommitTracksIsNotSaidToBeHidden)
{
    host(R"(echo A=old > .env; git add .env; git commit -qm in; git rm -q --cached .env
        echo '.env*' > .gitignore; git add .gitignore; git commit -qm out; echo A=CANARY | tee .env .env.local)");
    const auto outcome = sandboxed("cat .env*", {"--rm", "--from", "HEAD~1"});
    EXPECT_EQ(outcome.out, "A=old\n");
    EXPECT_THAT(outcome.err, HasSubstr("Hidden from the sandbox: .env.local\n"));
    EXPECT_THAT(outcome.err, HasSubstr("as that commit has them: .env\n"));
}

TEST_F(HiddenFiles, AnArchiveOrDatabaseWithASecretStaysOutAndOthersComeIn)
{
    home.write("make.py", R"python(
import gzip, io, os, sqlite3, tarfile, zipfile
token = "ghp_" + os.environ["KEY"][:36]
for name, value in ("secret", token), ("plain", "changeme"):
    settings = f"GITHUB_TOKEN={value}\n".encode()
    for method in zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED:
        with zipfile.ZipFile(f"{name}{method}.zip", "w", method) as archive:
            archive.writestr("readme", "words " * 50)
            archive.writestr("tests/keys.env", f"TOKEN={token}\n")
            archive.writestr("app/.env", settings)
    for ending, mode in ("tar", "w"), ("tgz", "w:gz"):
        with tarfile.open(f"{name}.{ending}", mode) as archive:
            archive.add(f"{name}8.zip", "long/" * 40 + "inner.zip")
    open(f"{name}.env.gz", "wb").write(gzip.compress(settings))
    for file, member, text in ("tgz.1", "test/.env", settings), ("pg.tgz", ".pgpass" if name == "secret" else "notes", b"db:5432:*:me:word"):
        with tarfile.open(f"{name}.{file}", "w:gz") as archive:
            info = tarfile.TarInfo(member)
            info.size = len(text)
            archive.addfile(info, io.BytesIO(text))
    database = sqlite3.connect(f"{name}.db")
    database.execute("create table accounts(name, number, credential, note)")
    database.executemany("insert into accounts values(?, ?, ?, ?)",
                         [(f"user{n}", n, value if n == 700 else "none", "active") for n in range(3000)])
    database.commit()
open("plain-cut.zip", "wb").write(open("plain8.zip", "rb").read()[:45])
)python");
    host("python3 ~/make.py");
    const Outcome outcome = sandboxed("LC_ALL=C ls");
    EXPECT_EQ(outcome.out, "a\nplain-cut.zip\nplain.db\nplain.env.gz\nplain.pg.tgz\nplain.tar\nplain."
                           "tgz\nplain.tgz.1\nplain0.zip\nplain8.zip\n");
    EXPECT_THAT(outcome.err, HasSubstr("secret.db"));
}

} // namespace
} // namespace paddock::test
