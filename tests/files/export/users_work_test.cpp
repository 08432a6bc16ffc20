#include "tests/files/export/holding_back_test.h"

namespace paddock::test {
namespace {

class UsersWork : public HoldingBackTest {
protected:
    void SetUp() override
    {
        host("for f in a b c d e f g; do seq -f \"$f line %g\" 30 > $f; done");
        commitAll();
    }
};

TEST_F(UsersWork, StaysWhenTheAgentCleansTheTreeAndGoesWhenNamed)
{
    host("echo mine >> a; echo mine >> b; git add b; rm c; chmod +x d; sed -i 5,8d e; echo n > notes; touch "
         "empty;"
         "mkdir drafts; printf 'x\\0y' > drafts/picture; ln -s a link; echo s > staged; git add staged");
    const auto before = host(listTree);
    begin("git reset -q --hard; git clean -qfd; echo x > new; rm f");
    EXPECT_THAT(held(), ElementsAre("a your-edit", "b your-edit", "c your-edit", "d your-edit",
                                    "drafts/picture your-file", "e your-edit", "empty your-file",
                                    "link your-file", "notes your-file", "staged your-file"));
    const auto said = paddock({"export", "box", "."});
    EXPECT_THAT(said.out + said.err, HasSubstr("removes a file of yours that is in no commit"));
    EXPECT_EQ(host("rm new; test ! -e f; git checkout -q f;" + std::string(listTree)), before);

    succeed({"export", "box", "drafts"});
    succeed({"export", "box", "a", "notes"});
    EXPECT_EQ(host("tail -n1 a; ls drafts; test ! -e notes"), "a line 30\npicture\n");
}

TEST_F(UsersWork, IsFoundAmongTheAgentsOwnEdits)
{
    host("for f in a b c d; do echo 'my own thought' >> $f; done; sed -i '2s/.*/mine too/' b; seq 50 > notes;"
         "sed -i '9s/$/ = 30/' e; seq 9 >> f; git add f; echo unstaged >> f; echo plan > plan");
    begin("git checkout -q a c d e f; echo 'the agent wrote' >> a; sed -i '$d' b; sed -i 1d c; mv d moved;"
          "mv notes renamed; sed -i '10s/$/ = 30/' e; sed -i 1d f; echo other > plan");
    EXPECT_THAT(held(), ElementsAre("a your-edit", "b your-edit", "c your-edit", "e your-edit", "f your-edit",
                                    "moved your-edit", "plan your-edit", "renamed your-file"));
}

TEST_F(UsersWork, CanBeBuiltOn)
{
    host("for f in a b c d e; do echo 'timeout = 30' >> $f; done; seq -f 'note %g' 20 > notes; sed -i 5d f");
    begin("echo more >> a; sed -i 1d a; sed -i 's/= 30/= 60/' b; mv c moved; sed -i '$d; 1i timeout = 30' d;"
          "sed -i 's/^/    /' e; sed -i '3d; s/note 7/seven/' notes; sed -i '5i other' f; rm g");
    EXPECT_THAT(held(), IsEmpty());
    succeed({"export", "box"});
    EXPECT_EQ(host(listTree), agent(listTree));
}

TEST_F(UsersWork, DoesNotIncludeWhatTheSandboxExported)
{
    host("echo 'my own thought' >> b");
    begin("echo agent >> a; echo agent >> b; echo n > new; printf '\\0' > binary; rm c; mv d moved; chmod +x "
          "e");
    succeed({"export", "box"});
    agent("echo again >> a; echo more >> new");
    succeed({"export", "box"});
    host("echo 'typed beside it' >> a");
    succeed({"update", "box"});
    agent("sed -i '/^ag/d' a b; rm new binary moved; git checkout -q c e");
    EXPECT_THAT(held(), IsEmpty());
    succeed({"export", "box"});
    EXPECT_EQ(host("tail -qn1 a b; git status --porcelain"),
              "typed beside it\nmy own thought\n M a\n M b\n D d\n");
}

TEST_F(UsersWork, IsFollowedThroughExportsAndUpdates)
{
    host("echo 'timeout = 30' | tee -a a >> b");
    begin("sed -i 's/= 30/= 60/' a; mv b moved; echo n > new");
    succeed({"export", "box"});
    host("echo later >> c; echo later > notes; echo later >> new");
    succeed({"update", "box"});
    agent("git checkout -q a c; rm moved notes new");
    EXPECT_THAT(held(), ElementsAre("a your-edit", "c your-edit", "moved your-edit", "new your-file",
                                    "notes your-file"));

    host("git add -A; git commit -qm mine");
    EXPECT_THAT(held(), IsEmpty());
}

TEST_F(UsersWork, StaysWhenTheAgentGoesBackToACommitOfItsOwn)
{
    host("seq -f 'first %g' 9 >> a");
    begin("git commit -qam all");
    host("echo 'a later thought' >> a");
    succeed({"update", "box"});
    agent("git reset -q --hard; sed -i 1d a");
    EXPECT_THAT(held(), ElementsAre("a your-edit"));
}

TEST_F(UsersWork, IsJudgedByTheRepositoryThatHoldsIt)
{
    host("git init -q ~/lib; (cd ~/lib; seq 9 | tee x > y; git add .; git commit -qm lib);"
         "git -c protocol.file.allow=always submodule -q add ~/lib sub; git commit -qm sub;"
         "git clone -q ~/lib nested; git init -q unborn; echo u > unborn/u;"
         "for r in sub nested; do echo mine >> $r/x; echo $r > $r/notes; done");
    begin("for r in sub nested; do git -C $r checkout -q x; rm $r/notes $r/y; done; rm unborn/u");
    EXPECT_THAT(held(), ElementsAre("nested/notes your-file", "nested/x your-edit", "sub/notes your-file",
                                    "sub/x your-edit", "unborn/u your-file"));
    EXPECT_THAT(exportPlainly(), ElementsAre("nested/y", "sub/y"));
}

TEST_F(UsersWork, IsSeenThroughLineEndsFiltersAndWhatTheIndexOverlooks)
{
    host("git config filter.rot.clean 'tr a-z n-za-m'; git config filter.rot.smudge 'tr a-z n-za-m';"
         "printf '[ab] eol=crlf\\n[cd] filter=rot\\n' > .gitattributes; git add --renormalize .; git add .;"
         "git commit -qm filters; rm a b; git checkout -q a b; printf 'mine\\r\\n' >> a; echo mine | tee -a "
         "c >> e;"
         "git update-index --assume-unchanged e; echo n > $'odd \"\\n*name'");
    begin("git checkout -q a c; rm b d odd*; sed -i '$d' e");
    EXPECT_THAT(held(), ElementsAre("a your-edit", "c your-edit", "e your-edit", "odd \"\n*name your-file"));
}

TEST_F(UsersWork, KeepsWhatWouldTakeItsPlaceOutOfThePlainExport)
{
    host("echo mine > one; mkdir two; echo my-own > two/notes");
    begin("rm -r one two; mkdir one; echo x > one/x; echo y > two; echo z > new");
    EXPECT_THAT(exportPlainly(), ElementsAre("new"));
    succeed({"export", "box", "one", "one/x", "two", "two/notes"});
    EXPECT_EQ(host(listTree), agent(listTree));
}

TEST_F(UsersWork, IsEveryFileThatWouldBeDeletedInAProjectWithoutGit)
{
    host("rm -rf .git ./*; seq 10 > edited; seq 20 40 > moved; echo mine > gone; echo too > linked; echo w > "
         "way");
    begin("echo agent > made");
    EXPECT_THAT(exportPlainly(), ElementsAre("made"));
    agent("echo x >> edited; mv moved renamed; rm gone made way; ln -sf edited linked; mkdir way; echo i > "
          "way/in");
    EXPECT_THAT(held(), ElementsAre("gone your-file", "linked your-file", "way your-file",
                                    "way/in your-file-in-the-way"));
    EXPECT_THAT(exportPlainly(), ElementsAre("edited", "made", "renamed"));
    EXPECT_EQ(host("cat gone linked way"), "mine\ntoo\nw\n");
    succeed({"export", "box", "gone", "linked", "way", "way/in"});
    EXPECT_EQ(host(listTree), agent(listTree));
}

TEST_F(UsersWork, IsAssumedWhereGitCannotTell)
{
    begin("echo x >> a; echo x > new");
    host("git config core.repositoryformatversion 99");
    EXPECT_THAT(held(), ElementsAre("a maybe-your-work"));
    host("sed -i s/99/0/ .git/config");
    EXPECT_THAT(held(), IsEmpty());
}

} // namespace
} // namespace paddock::test
