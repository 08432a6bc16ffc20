#include "tests/files/review/review_fixture.h"

namespace paddock::test {
namespace {

using review::Resolution;

class Export : public ReviewFixture {
protected:
    /// Expects a conflict that leaves the project as it was.
    void expectRefused(const std::function<Error()>& attempt, const std::string& words)
    {
        const auto before = describeTree(project);
        const auto error = attempt();
        EXPECT_EQ(error.code(), Error::Code::Conflict);
        EXPECT_THAT(error.message(), HasSubstr(words));
        EXPECT_EQ(describeTree(project), before);
    }
    void expectRefused(const std::string& words)
    {
        expectRefused([&] { return errorOf(exportAll()); }, words);
    }
};

TEST_F(Export, APartGoesAndTheAgentGoesOn)
{
    onHost("seq 30 > a; echo b > b");
    start();
    inside("sed -i 's/^2$/two/; s/^29$/late/' a; echo B > b; mkdir -m 700 d; echo c > d/c");
    const auto hunks = must(review->file("a")).hunks;
    ASSERT_EQ(hunks.size(), 2U);
    EXPECT_THAT(must(review->exportChanges({.selection = named({"d"}), .dryRun = true})).exported,
                ElementsAre("d/c"));
    EXPECT_FALSE(top.has("project/d"));

    must(review->exportChanges({{named({"d"}).files, {hunks[1].id}}}));
    EXPECT_EQ(onHost("sed -n '2p;29p' a; cat b d/c; stat -c %a d"), "2\nlate\nb\nc\n700\n");
    reopen();
    EXPECT_THAT(listed(), ElementsAre("modified a", "modified b"));
    EXPECT_EQ(must(review->file("a")).hunks.at(0).id, hunks[0].id);

    inside("rm -r d; echo b > b");
    EXPECT_THAT(listed(), ElementsAre("modified a", "deleted d/c"));
    must(exportAll());
    EXPECT_EQ(onHost(listTree), inside(listTree));
    EXPECT_THAT(listed(), IsEmpty());
}

TEST_F(Export, OnlyWhatWasShownIsWritten)
{
    onHost("echo 1 > a");
    start();
    inside("echo 2 > a");
    const auto shown = must(review->file("a"));
    must(review->patch());
    inside("echo 3 > a");
    auto selection = named({"a"});
    selection.files->at(0).version = shown.version;
    expectRefused([&] { return errorOf(review->exportChanges({selection})); }, "since it was shown");
    expectRefused([&] { return errorOf(review->exportChanges({{{}, {shown.hunks[0].id}}})); }, "no hunk");
    expectRefused("since it was shown");
    must(review->patch());
    inside("touch unseen");
    expectRefused("unseen has changed");
    must(review->exportChanges({named({"a"})}));
    EXPECT_EQ(top.read("project/a"), "3\n");
}

TEST_F(Export, MergesWithTheUsersEdits)
{
    onHost("seq 30 > a; seq 40 80 > old; echo m > mode; echo s > same; mkdir d; echo x > d/x");
    start();
    inside("sed -i 's/^2$/agent/' a; mv old new; chmod +x mode; echo S > same; rm -r d");
    onHost("sed -i 's/^29$/user/' a; echo user >> old; echo M > mode; echo S > same; echo y > d/mine");
    EXPECT_THAT(must(exportAllWith({"d/x"})).merged, testing::UnorderedElementsAre("a", "new", "mode"));
    EXPECT_EQ(onHost("sed -n '2p;29p' a; tail -1 new; cat mode; stat -c %a mode; ls . d"),
              "agent\nuser\nuser\nM\n755\n.:\na\nd\nmode\nnew\nsame\n\nd:\nmine\n");
    inside("sed -i 's/^10$/again/' a");
    must(exportAll());
    EXPECT_EQ(onHost("sed -n '2p;10p;29p' a"), "agent\nagain\nuser\n");
}

TEST_F(Export, AConflictWritesNothingUntilItIsDecided)
{
    onHost("for f in mine theirs both fine gone edited; do echo $f > $f; done");
    start();
    inside("for f in mine theirs both fine gone new; do echo agent > $f; done; rm edited");
    onHost("for f in mine theirs both edited new; do echo user > $f; done; rm gone");
    for (const auto& change : must(review->changes()).changes)
        EXPECT_EQ(change.conflict, change.path != "fine") << change.path;
    expectRefused([&] { return errorOf(exportAllWith({"edited"})); }, "5 other conflicts");
    EXPECT_EQ(review->conflicts().size(), 6U);

    must(exportAllWith({"edited"}, {{"mine", Resolution::Project},
                                    {"theirs", Resolution::Sandbox},
                                    {"both", Resolution::Markers},
                                    {"gone", Resolution::Sandbox},
                                    {"edited", Resolution::Project},
                                    {"new", Resolution::Project}}));
    EXPECT_EQ(onHost("cat mine theirs both gone edited new"),
              "user\nagent\n<<<<<<< project\nuser\n=======\nagent\n>>>>>>> sandbox\nagent\nuser\nuser\n");
    EXPECT_THAT(listed(), IsEmpty());
    must(review->undo());
    EXPECT_EQ(onHost("cat theirs both"), "user\nuser\n");
}

TEST_F(Export, NeverWritesThroughALinkOnTheHost)
{
    top.write("outside/f", "outside\n");
    onHost("mkdir d; echo 1 > d/f; echo 1 > g");
    start();
    inside("echo 2 > d/new");
    onHost("rm -r d g; ln -s ../outside d; ln -s ../outside/f g");
    expectRefused("d is a link");
    expectRefused([&] { return errorOf(exportAll({{"d/new", Resolution::Sandbox}})); }, "d is a link");
    inside("rm d/new; echo 2 > g");
    expectRefused("g was changed");
    must(exportAll({{"g", Resolution::Sandbox}}));
    EXPECT_EQ(shell(top.path("outside"), "ls; cat f"), "f\noutside\n");
}

TEST_F(Export, NothingOfGitsLeavesAndWhatRunsByItselfMustBeNamed)
{
    commitAll();
    start();
    const auto before = describeTree(project + "/.git");
    inside("mkdir -p .git/hooks n/.GIT; echo x > .git/hooks/pre-commit; git config core.pager evil; git init "
           "-q n;"
           "echo x > n/.GIT/config; echo f > n/f; echo e > n/.envrc; echo s > suid; chmod 6755 suid");
    EXPECT_THAT(must(review->changes()).notes, testing::SizeIs(4));
    EXPECT_EQ(errorOf(review->exportChanges({named({".git/hooks/pre-commit"})})).code(),
              Error::Code::Invalid);
    EXPECT_EQ(errorOf(review->exportChanges({named({"../x"})})).code(), Error::Code::Invalid);
    EXPECT_EQ(errorOf(review->exportChanges({named({"nothing"})})).code(), Error::Code::NotFound);
    EXPECT_EQ(must(review->exportChanges({named({"n", "suid"})})).left.at(0).path, "n/.envrc");
    EXPECT_EQ(onHost("ls -A n; stat -c %a suid"), "f\n755\n");
    must(review->exportChanges({named({"n/.envrc"})}));
    EXPECT_TRUE(top.has("project/n/.envrc"));
    EXPECT_EQ(describeTree(project + "/.git"), before);
}

TEST_F(Export, HiddenFilesAreNeitherDeletedNorReplaced)
{
    onHost("mkdir d; echo secret > d/.env; echo x > d/x; echo secret > .env");
    start();
    inside("rm -r d; echo guess > .env");
    must(exportAllWith({"d/x"}));
    expectRefused(
        [&] { return errorOf(review->exportChanges({named({".env"}), {{".env", Resolution::Sandbox}}})); },
        "hidden");
    inside("echo file > d");
    expectRefused("d is a folder");
    EXPECT_EQ(onHost("cat .env d/.env; ls -A d"), "secret\nsecret\n.env\n");
}

TEST_F(Export, UndoGoesBackOneExportAtATimeUnlessAnEditWouldBeLost)
{
    onHost("echo 1 > a; mkdir ro; echo r > ro/f; chmod 555 ro");
    const auto original = onHost(listTree);
    start();
    EXPECT_EQ(errorOf(review->undo()).code(), Error::Code::State);
    inside("echo 2 > a; echo s > ro/f; mkdir n; echo n > n/f");
    must(exportAll());
    const auto first = onHost(listTree);
    EXPECT_EQ(first, inside(listTree));
    inside("echo 3 > a");
    must(exportAll());

    onHost("echo later >> a");
    expectRefused([&] { return errorOf(review->undo()); }, "lose that edit");
    onHost("echo 3 > a");
    reopen();
    EXPECT_THAT(must(review->undo()), ElementsAre("a"));
    EXPECT_EQ(onHost(listTree), first);
    must(review->undo());
    EXPECT_EQ(onHost(listTree), original);
    EXPECT_THAT(listed(), ElementsAre("modified a", "added n/f", "modified ro/f"));
}

TEST_F(Export, EditsInASubmoduleGoLikeAnyOther)
{
    shell(top.path(),
          "git init -q lib; cd lib; echo l > l; echo '*.o' > .gitignore; git add -A; git commit -qm lib");
    onHost("git init -q; echo l > .gitignore; git -c protocol.file.allow=always submodule -q add ../lib lib");
    commitAll();
    start();
    const auto before = describeTree(project + "/.git");
    inside("cd lib; echo m > l; git commit -qam more; touch x.o");
    EXPECT_THAT(listed(), ElementsAre("modified lib/l", "added lib/x.o !"));
    must(exportAll());
    EXPECT_EQ(top.read("project/lib/l"), "m\n");
    EXPECT_EQ(describeTree(project + "/.git"), before);
}

} // namespace
} // namespace paddock::test
