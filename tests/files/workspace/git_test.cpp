#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "core/files/git/config.h"
#include "core/files/tree/copy.h"
#include "core/files/workspace/ignoring.h"
#include "tests/support/overlay/project_fixture.h"

#include <random>

namespace paddock::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

using GitBase = ProjectFixture;

// Unlike `git status`, diff-files trusts the index's stat data and reads no file.
TEST_F(GitBase, TheIndexDescribesTheCopies)
{
    for (const char* format : {"2", "4"}) {
        onHost("rm -rf .git; mkdir -p d; for f in a d/b d.c dirty; do echo $f > $f; done; touch -d "
               "2020-01-01 a d/b d.c");
        commitAll();
        onHost(std::string("git update-index --index-version ") + format + "; echo DIRTY > dirty");
        EXPECT_EQ(shellInside(freeze(), "git diff-files --name-only; git fsck 2>&1 | grep -i index || true"),
                  "dirty\n");
        onHost("echo more >> a");
        EXPECT_EQ(shellInside(freeze(), "git diff-files --name-only"), "a\ndirty\n");
    }
}

TEST_F(GitBase, UnusualIndexesStillWork)
{
    for (const char* setUp :
         {"git init -q --object-format=sha256", "git init -q; git config core.splitIndex true"}) {
        onHost(std::string("rm -rf .git; echo 1 > a; echo 2 > b;") + setUp +
               "; git add -A; git commit -qm x; echo 33 > b");
        EXPECT_EQ(shellInside(freeze(), "git status --short"), " M b\n");
    }
}

TEST_F(GitBase, SecretsAreHiddenAndTrackedOnesDoNotLookDeleted)
{
    onHost("mkdir -p deploy/keys t; echo k > deploy/keys/prod; echo d > .env.development;"
           "echo '-----BEGIN PRIVATE KEY-----' > t/fixture.pem");
    commitAll();
    onHost("for f in .env t/.env.local .env.test .env.example id_ed25519 cert.pem; do echo s > $f; done;"
           "cp t/fixture.pem server.key");
    const auto frozen = freeze({.hide = {"deploy/keys/**"}, .reveal = {".env.test"}});
    std::vector<std::string> hidden;
    hidden.reserve(frozen.hidden.size());
    for (const auto& file : frozen.hidden)
        hidden.push_back(file.path + (file.tracked ? " tracked" : ""));
    EXPECT_THAT(hidden, testing::ElementsAre(".env", "deploy/keys/prod tracked", "id_ed25519", "server.key",
                                             "t/.env.local"));
    EXPECT_THAT(frozen.notices, Contains(HasSubstr("history: deploy/keys/prod")));
    EXPECT_EQ(shellInside(frozen, "git status --short; ls deploy/keys t"),
              "?? .env.example\n?? .env.test\n?? cert.pem\ndeploy/keys:\n\nt:\nfixture.pem\n");
}

TEST_F(GitBase, NoTokenIsInsideAndCommitsNeedNoKey)
{
    commitAll();
    onHost(R"(git remote add origin https://me:SECRET@git.example.test/r.git
        git remote add other ssh://git@git.example.test/r.git
        git config http.https://git.example.test/.extraheader 'Authorization: SECRET'
        git config url.https://SECRET@git.example.test/.insteadOf gh:
        git config credential.helper '!echo password=SECRET'
        git config alias.odd '!echo "a\b" # c'
        git config commit.gpgsign true
        echo '# SECRET' >> .git/config
        echo 'pull https://SECRET@git.example.test/r.git' > .git/FETCH_HEAD
        touch .git/index.lock)");
    const auto output =
        shellInside(freeze(), "grep -r SECRET .git || true; git remote -v; git config alias.odd;"
                              "touch a; git add a; git commit -qm inside");
    EXPECT_THAT(output, Not(HasSubstr("SECRET")));
    EXPECT_THAT(output, HasSubstr("https://git.example.test/r.git"));
    EXPECT_THAT(output, HasSubstr("ssh://git@git.example.test/r.git"));
    EXPECT_THAT(output, HasSubstr(R"(!echo "a\b" # c)"));
}

TEST_F(GitBase, ALinkedWorktreeWithASubmoduleBecomesARepositoryOfItsOwn)
{
    shell(top.path(), R"(git init -q -b main lib; (cd lib; echo l > l; git add l; git commit -qm lib)
        git init -q -b main main; cd main; echo 1 > a; git add a
        git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm first
        git worktree add -q -b topic ../project; cd ../project
        git -c protocol.file.allow=always submodule -q update --init)");
    const auto before = describeTree(top.path("main"));
    EXPECT_EQ(
        shellInside(freeze(),
                    "git status --short; git branch --show-current; echo 2 > a; git commit -qam second;"
                    "git log --format=%s; cd lib; echo m > l; git commit -qam more; git log --format=%s"),
        "topic\nsecond\nfirst\nmore\nlib\n");
    EXPECT_EQ(describeTree(top.path("main")), before);
}

TEST_F(GitBase, OnlyGitObjectsAreLinkedToTheHost)
{
    onHost("echo 1 > a");
    commitAll();
    freeze();
    EXPECT_EQ(onHost("find . -type f -links +1 | cut -d/ -f2,3 | sort -u"), ".git/objects\n");
}

TEST_F(GitBase, AHugeIgnoredFolderIsNotCopiedBlockByBlock)
{
    onHost("mkdir deps small; printf 'deps\\nsmall\\n' > .gitignore; echo 1 | tee deps/a small/a src; "
           "seq 20000 > deps/larger; truncate -s 1100M deps/big");
    const auto frozen = freeze();
    const auto sample = must(sys::openAt(AT_FDCWD, project + "/src", O_RDONLY));
    const bool sharesBlocks = tree::canShareBlocks(sample.get(), must(sys::openFolder(project)).get());
    EXPECT_EQ(onHost("find . -type f -links +1 | sort"), sharesBlocks ? "" : "./deps/big\n./deps/larger\n");
    EXPECT_EQ(frozen.notices.size(), sharesBlocks ? 0U : 1U);
    shellInside(frozen, "echo 2 | tee deps/a deps/larger");
    EXPECT_EQ(onHost("cat deps/a; tail -n 1 deps/larger"), "1\n20000\n");
}

TEST_F(GitBase, IgnoresExactlyWhatGitIgnores)
{
    const std::vector<std::string> pieces{"a", "b", "*", "**", "*.o", "a*", "[ab]", "?.o", "\\#", "x.o"};
    onHost("mkdir -p {a,b}/{a,b}/a; touch {.,a,b,a/a,a/b,b/a,b/b/a}/{x.o,ab,'#'} a/a/b; git init -q; git add "
           "a/b/x.o");
    const auto files = text::split(onHost("find * -type f | sort"), '\n');
    std::mt19937 random(7);
    for (int round = 0; round < 60; ++round) {
        std::string all;
        for (const char* file : {".gitignore", "a/.gitignore", ".git/info/exclude"}) {
            std::string rules;
            for (auto lines = random() % 4; lines > 0; --lines) {
                rules += random() % 4 ? "" : "!";
                rules += random() % 4 ? "" : "/";
                for (auto parts = random() % 3; parts > 0; --parts)
                    rules += pieces[random() % pieces.size()] + "/";
                rules += pieces[random() % pieces.size()];
                rules += random() % 4 ? "\n" : "/ \r\n";
            }
            top.write(std::string("project/") + file, rules);
            all += std::string(file) + ":\n" + rules;
        }
        workspace::Ignoring ignoring(project, {}, [&](const std::string& path) {
            return sys::readFile(sys::joinPath(project, path)).value_or("");
        });
        std::string ignored;
        for (const auto& file : files)
            if (!file.ends_with(".gitignore") && ignoring.isIgnored(file, false))
                ignored += file + '\n';
        ASSERT_EQ(ignored, onHost("git ls-files -oi --exclude-standard | sed /gitignore/d | sort")) << all;
    }
}

} // namespace
} // namespace paddock::test
