#include "core/files/git/jobs.h"
#include "core/files/git_work/piece.h"
#include "core/files/review/start_commit.h"
#include "core/files/snapshots/comparing.h"
#include "tests/files/review/review_fixture.h"
#include "tests/support/world/scripted_worker.h"
#include "tests/support/world/world.h"

namespace paddock::test {
namespace {

/// Puts a script in the worker's place, which counts its starts.
class Worked : public ReviewFixture, protected ScriptedWorker {
protected:
    Worked()
    {
        confined::findProgramsIn(programs.path());
        mendWorker();
    }
    ~Worked() override { confined::findProgramsIn(sys::parentPath(program("paddock-worker"))); }

    template <typename T>
    static void expectWorkersFailure(const Result<T>& result)
    {
        EXPECT_THAT(errorOf(result).message(),
                    HasSubstr("paddock-worker, which reads a sandbox's files, ended"));
    }
};

TEST_F(Worked, ADiffOfManyFilesStartsOneWorkerAndACountNone)
{
    start();
    inside("for i in $(seq 200); do echo $i > file$i; done");
    EXPECT_EQ(must(review->countChanges()), 200U);
    EXPECT_EQ(starts(), 0U);
    EXPECT_EQ(listed().size(), 200U);
    EXPECT_EQ(starts(), 1U);
}

TEST_F(Worked, ADeadWorkerFailsTheCallAndChangesNothing)
{
    onHost("seq 20 > file");
    start();
    inside("sed -i s/^1$/one/ file");
    onHost("sed -i s/^20$/twenty/ file");
    breakWorker();
    expectWorkersFailure(review->changes());
    expectWorkersFailure(review->file("file"));
    expectWorkersFailure(review->patch());
    expectWorkersFailure(review->finalPatch());
    expectWorkersFailure(exportAll());
    EXPECT_THAT(must(review->work()).paths, ElementsAre("file"));
    EXPECT_EQ(onHost("grep '[a-z]' file"), "twenty\n");

    // The diff is remembered now, and only the search for a conflict needs a worker.
    mendWorker();
    EXPECT_THAT(listed(), ElementsAre("modified file"));
    breakWorker();
    expectWorkersFailure(review->changes());

    mendWorker();
    must(exportAll());
    EXPECT_EQ(onHost("grep '[a-z]' file"), "one\ntwenty\n");
}

TEST_F(Worked, ADeadWorkerDoesNotPassForNoFlag)
{
    onHost(R"(echo '{"scripts": {"lint": "true"}}' > package.json)");
    commitAll();
    onHost("mkdir .git/hooks; echo 'npm run lint' > .git/hooks/pre-commit");
    start();
    inside("sed -i s/true/false/ package.json");
    breakWorker();
    expectWorkersFailure(exportAll());
    mendWorker();
    EXPECT_EQ(must(exportAll()).left.size(), 1U);
    EXPECT_THAT(onHost("cat package.json"), HasSubstr("true"));
}

TEST_F(Worked, OnlyAWorkerReadsTheRulesAndTheIndexThatASandboxWrote)
{
    onHost("echo '*.tmp' > .gitignore; touch file");
    commitAll();
    start();
    const auto earlier = box;
    start();
    inside("touch a.tmp a.log b.log");
    const auto ignored = [&]() -> Result<std::vector<std::string>> {
        auto diff = TRY(snapshots::PointDiff::between({earlier, "now"}, {box, "now"}, lockedFiles()));
        std::vector<std::string> paths;
        for (const auto& change : TRY(diff.changes()))
            if (change.ignored)
                paths.push_back(change.path);
        return paths;
    };
    // Empty files need no diff, and the user's own rules no worker.
    breakWorker();
    EXPECT_THAT(must(ignored()), ElementsAre("a.tmp"));

    shellInside(earlier, "touch b.log; git add b.log; rm b.log");
    expectWorkersFailure(ignored());
    shellInside(earlier, "echo '*.log' > .gitignore");
    inside("echo '*.log' > .gitignore");
    mendWorker();
    EXPECT_THAT(must(ignored()), ElementsAre("a.log"));
    shellInside(earlier, "rm .git/index");
    breakWorker();
    expectWorkersFailure(ignored());
}

TEST_F(Worked, AFolderThatIgnoresItselfIsReadOnce)
{
    start();
    inside("mkdir out; printf '# A tool\\n*\\n' > out/.gitignore; touch out/file");
    breakWorker();
    expectWorkersFailure(review->work());
    mendWorker();
    EXPECT_EQ(must(review->countChanges()), 0U);
    must(review->fingerprint());
    EXPECT_EQ(starts(), 1U);
}

TEST_F(Worked, TheUsersGitGetsNoRefsFromAPiece)
{
    onHost("touch file");
    commitAll();
    start();
    const git_work::Piece piece{.kind = git_work::Piece::Kind::Branch, .folder = top.path("piece")};
    top.write("piece/before/.git/HEAD", std::string(40, 'a') + '\n');
    top.mkdir("piece/upper");
    const auto own = must(git_work::reviewOf(*review, piece));
    const auto git = must(git::Command::in(project, sys::currentEnvironment()));
    EXPECT_EQ(must(review::startCommit(*must(review::Trees::take(own->context())), "", git)),
              git.commitOf("HEAD"));
}

TEST(Replies, HunksMustShowEveryChange)
{
    const std::string middle = "3\n4\n5\n6\n7\n8\n9\n10\n";
    const jobs::Compare job{"1\n" + middle + "last\n", "one\n" + middle + "evil\n", {{"key-", 3}}};
    const auto honest = must(confined::Worker().ask(job));
    ASSERT_EQ(honest.hunks.size(), 2U);
    using Reply = jobs::Compare::Reply;
    const std::vector<void (*)(Reply&)> lies{
        [](Reply& reply) { reply.hunks.pop_back(); },
        [](Reply& reply) { reply.hunks.erase(reply.hunks.begin()); },
        [](Reply& reply) { std::swap(reply.hunks[0], reply.hunks[1]); },
        [](Reply& reply) { reply.hunks[1].lines.back() = "+good\n"; },
        [](Reply& reply) { reply.hunks[1].lines.emplace_back(); },
        [](Reply& reply) { reply.hunks[1].lines[0][0] = '?'; },
        [](Reply& reply) { reply.hunks[1].oldStart = INT32_MAX; },
        [](Reply& reply) { reply.hunks[1].newStart = INT32_MIN; },
        [](Reply& reply) { ++reply.hunks[1].newLines; },
        [](Reply& reply) { reply.hunks[1].heading = "\n+evil"; },
        [](Reply& reply) { reply.found.tokens.insert(1); },
    };
    for (std::size_t at = 0; at < lies.size(); ++at) {
        auto reply = honest;
        lies[at](reply);
        EXPECT_FALSE(job.admits(reply)) << at;
    }
}

TEST(Replies, AMergeOrABinaryPatchMustBringNothingOfItsOwn)
{
    confined::Worker worker;
    const jobs::Merge merge{"a\nb", "a\nours", "a\ntheirs", "project", "sandbox"};
    auto merged = must(worker.ask(merge));
    EXPECT_EQ(merged.content, "a\n<<<<<<< project\nours\n=======\ntheirs\n>>>>>>> sandbox\n");
    EXPECT_FALSE(merge.admits({merged.content, true}));
    EXPECT_FALSE(merge.admits({merged.content + "evil\n", false}));
    EXPECT_FALSE(merge.admits({merged.content, false, {{.line = -1}}}));

    const jobs::EncodeBinary encode{"", std::string(100, '\0')};
    const auto body = must(worker.ask(encode));
    EXPECT_FALSE(encode.admits(body + "diff --git a/other b/other\n\n"));
    EXPECT_FALSE(encode.admits(body + "literal 1\nunfinished"));
}

} // namespace
} // namespace paddock::test
