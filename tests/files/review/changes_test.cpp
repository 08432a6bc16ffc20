#include "tests/files/review/review_fixture.h"

#include <map>

namespace paddock::test {
namespace {

using Changes = ReviewFixture;

TEST_F(Changes, OnlyTheAgentsWorkShowsCommittedOrNot)
{
    onHost("for f in a b dirty touched; do echo $f > $f; done");
    commitAll();
    onHost("echo mine >> dirty; echo u > untracked");
    start();
    inside("git status >/dev/null; touch touched; cp dirty t; mv t dirty; mkdir x; rmdir x");
    EXPECT_THAT(listed(), IsEmpty());
    EXPECT_FALSE(must(review->work()).any());

    inside("echo 2 >> a; git commit -qm a a; rm b; mkdir -p n/e; echo new > n/f");
    EXPECT_THAT(listed(), ElementsAre("modified a", "deleted b", "added n/e", "added n/f"));
    EXPECT_EQ(must(review->countChanges()), 4U);
    EXPECT_THAT(must(review->file("a")).hunks.at(0).lines, ElementsAre(" a\n", "+2\n"));
    EXPECT_EQ(must(review->content("b", review::Side::Old, "")), "b\n");
}

TEST_F(Changes, FindsRenamesAndReplacedFolders)
{
    onHost("mkdir d o; seq 100 > d/big; touch d/empty; echo s > d/small; echo 1 > o/kept; echo 2 > o/lost");
    start();
    inside("mv d e; echo 101 >> e/big; rm -r o; mkdir o; echo 1 > o/kept");
    EXPECT_THAT(listed(), ElementsAre("renamed d/big e/big", "renamed d/empty e/empty",
                                      "renamed d/small e/small", "deleted o/lost !"));
}

TEST_F(Changes, GitAppliesThePatchExactly)
{
    onHost(R"(printf 'a\r\nb\r\n' > crlf; printf 'x' > bare; head -c 3000 /dev/urandom > bin; echo s > script
        ln -s a link; echo t > type; seq 50 > old; mkdir dir; echo d > dir/f; echo f > file; touch void; echo q > 'a b')");
    start();
    inside(
        R"sh(printf 'a\r\nc\r\n' > crlf; printf 'x\ny' > bare; printf '\0x' >> bin; chmod +x script; ln -sf b link
        ln -sf crlf type; mv old new; echo 51 >> new; rm -r dir file void; echo now > dir; mkdir file; echo in > file/g
        echo r > 'a b'; touch fresh; printf '\0' > zero; echo n > "$(printf 'odd\n"\xff\\ name')")sh");
    top.write("patch", must(review->patch()));
    onHost("git apply --whitespace=nowarn ../patch");
    EXPECT_EQ(onHost(listTree), inside(listTree));
}

TEST_F(Changes, TheBasesIgnoreRulesDecide)
{
    onHost("printf 'node_modules/\\n*.log\\n' > .gitignore; mkdir node_modules; echo 1 > node_modules/old; "
           "echo t > kept.log;"
           "git init -q; git add -f kept.log");
    commitAll();
    start();
    inside("touch node_modules/old");
    EXPECT_THAT(listed(), IsEmpty());
    inside("echo sly >> .gitignore; echo x > sly; mkdir -p node_modules/p/q; touch node_modules/p/{a,q/b} "
           "new.log; echo u > kept.log");
    EXPECT_THAT(listed(), ElementsAre("modified .gitignore", "modified kept.log", "added new.log !",
                                      "modified node_modules !", "added sly"));
    EXPECT_EQ(must(review->file("node_modules")).files, 2U);
    EXPECT_EQ(must(review->countChanges()), 3U);
    EXPECT_EQ(must(exportAll()).left.size(), 2U);
    EXPECT_FALSE(top.has("project/node_modules/p"));
    must(review->exportChanges({named({"node_modules", "new.log"})}));
    EXPECT_EQ(onHost(listTree), inside(listTree));
}

TEST_F(Changes, FlagsSayWhatToLookAt)
{
    onHost("mkdir hooks; echo h > hooks/pre-push; echo s > .env");
    commitAll();
    onHost("git rm -q --cached .env; git config core.hooksPath hooks");
    start();
    inside(
        R"(mkdir -p .vscode sub/.GitHub .github/workflows bare/refs; for f in .envrc .vscode/tasks.json .mcp.json \
            .github/workflows/ci.yml paddock.toml sub/.ENVRC Makefile Cargo.lock tool suid .env hooks/pre-push; do echo x > $f; done
        rmdir sub/.GitHub; chmod +x tool; chmod 4644 suid; echo 'ref: refs/heads/x' > bare/HEAD; rmdir bare/refs
        ln -s /etc/passwd abs; ln -s ../../x sub/up; ln -s ../tool sub/fine; ln -s . here; ln -s here/../x trick; ln -s .git/hooks g
        printf 'a\xe2\x80\xaeb\n' > bidi; printf '\xef\xbb\xbfa\t\xe2\x9d\xa4\xef\xb8\x8f\r\n' > plain
        echo "key = 'AKIA$(printf %016d 7)'" > conf)");
    std::map<std::string, std::string> found;
    for (const auto& change : must(review->changes()).changes) {
        found[change.path] = change.selected ? "" : "!";
        for (const auto& flag : change.flags)
            found[change.path] += flag.id + ' ';
    }
    EXPECT_EQ(found, (std::map<std::string, std::string>{{".envrc", "!shell-hook "},
                                                         {"sub/.ENVRC", "!shell-hook "},
                                                         {".vscode/tasks.json", "!editor "},
                                                         {".mcp.json", "!agent-settings "},
                                                         {".github/workflows/ci.yml", "!ci "},
                                                         {"paddock.toml", "!policy "},
                                                         {"hooks/pre-push", "!git-hook "},
                                                         {"bare/HEAD", "!bare-repository "},
                                                         {".env", "!credentials hidden-file "},
                                                         {"abs", "!link-outside "},
                                                         {"sub/up", "!link-outside "},
                                                         {"trick", "!link-outside "},
                                                         {"g", "!link-outside "},
                                                         {"sub/fine", ""},
                                                         {"here", ""},
                                                         {"Makefile", "build-script "},
                                                         {"Cargo.lock", "dependencies "},
                                                         {"tool", "executable "},
                                                         {"suid", "setuid "},
                                                         {"bidi", "hidden-characters "},
                                                         {"plain", ""},
                                                         {"conf", "credentials "}}));
}

TEST_F(Changes, ManyDeletionsAreFlagged)
{
    onHost("for n in $(seq 20); do echo $n > f$n; done; git init -q; git add .;"
           "git -c user.name=T -c user.email=t@example.test commit -qm All");
    start();
    inside("rm f1?");
    EXPECT_THAT(must(review->file("f10")).flags, IsEmpty());
    inside("rm f*");
    EXPECT_EQ(must(review->file("f10")).flags.at(0).id, "mass-deletion");
}

TEST_F(Changes, HostileFilesNeitherHangNorLeadOut)
{
    top.write("outside/secret", "secret\n");
    onHost("mkdir d; echo 1 > d/secret; echo 2 > f");
    start();
    inside("mkfifo pipe .gitignore; rm -r d f; mkfifo f; ln -s ../outside d; truncate -s 1T huge; ln -s loop "
           "loop;"
           "n=$(printf %0200d 0); (for i in $(seq 30); do mkdir $n; cd $n; done; echo deep > file;"
           "for i in $(seq 15); do mkdir $n; cd $n; done; touch abyss)");
    const auto all = must(review->changes());
    EXPECT_THAT(all.notes, Contains("pipe is a socket, FIFO or device, which is not exported"));
    EXPECT_THAT(all.notes, Contains(HasSubstr("nested too deeply")));
    EXPECT_THAT(listed(),
                testing::IsSupersetOf({"added d !", "deleted d/secret !", "deleted f !", "added huge"}));
    EXPECT_THAT(must(review->file("huge")).summary, HasSubstr("Too large"));
    std::vector<review::LeftOut> tooLarge;
    must(review->patch(&tooLarge));
    EXPECT_EQ(tooLarge.at(0).path, "huge");
    EXPECT_EQ(errorOf(exportAll()).code(), Error::Code::Limit);

    inside("rm huge");
    EXPECT_THAT(must(review->patch()), testing::Not(HasSubstr("+secret")));
    must(exportAllWith({"d/secret", "f"}));
    EXPECT_EQ(onHost("find . -name file -execdir cat {} +"), "deep\n");
    EXPECT_EQ(top.read("outside/secret"), "secret\n");
}

TEST_F(Changes, WhatHasMode000IsReviewedAndExported)
{
    onHost("mkdir o; echo 1 > o/lost");
    start();
    inside("rm -r o; mkdir -p o/p; echo in > o/p/f; ln -s f o/p/l; chmod 0 o/p/f o/p o");
    EXPECT_THAT(listed(), ElementsAre("modified o", "deleted o/lost !", "added o/p/f", "added o/p/l"));
    if (::getuid() != 0) {
        review::Review unaided(box);
        EXPECT_THAT(must(unaided.changes()).notes, ElementsAre(HasSubstr("o cannot be read")));
        EXPECT_TRUE(must(unaided.work()).any());
    }
    must(exportAllWith({"o/lost"}));
    EXPECT_THAT(listed(), IsEmpty());
    EXPECT_EQ(onHost("stat -c %a o; chmod -R u+rX o; cat o/p/l"), "0\nin\n");
}

TEST_F(Changes, TheFingerprintMovesOnlyWithTheReview)
{
    onHost("echo 1 > a");
    commitAll();
    start();
    inside("echo 2 > a");
    const auto settled = [&] {
        ::usleep(25'000);
        return must(review->fingerprint());
    };
    auto print = settled();
    inside("git add a");
    EXPECT_EQ(settled(), print);
    inside("echo 3 > a");
    EXPECT_NE(settled(), print);
    print = settled();
    onHost("echo 4 > a");
    EXPECT_NE(settled(), print);
}

} // namespace
} // namespace paddock::test
