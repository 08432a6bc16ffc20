#include "tests/support/cli/box_test.h"

namespace paddock::test {

using testing::ElementsAre;
using testing::IsEmpty;

/// A file of nine numbered lines, of which the agent and the user change different ones.
class Baselines : public BoxTest {
protected:
    Baselines()
    {
        outside("seq 9 > f");
        startBox();
    }

    std::string onHost() const { return outside("tr -d '\\n' < f").out; }
};

TEST_F(Baselines, AnExportAfterARestoreKeepsWhatAnUpdateHadBroughtIn)
{
    in("box", "sed -i s/1/A/ f");
    succeed({"snapshot", "box", "early"});
    outside("sed -i s/9/U/ f; echo mine > new");
    succeed({"update", "box"});
    succeed({"restore", "box", "early"});
    EXPECT_THAT(changes("box"), ElementsAre("f modified"));
    succeed({"export", "box"});
    EXPECT_EQ(onHost(), "A2345678U");
    EXPECT_EQ(outside("cat new").out, "mine\n");
}

TEST_F(Baselines, ARestoreTakesNoExportBackAndUndoStillDoes)
{
    in("box", "sed -i s/1/A/ f");
    succeed({"snapshot", "box", "early"});
    in("box", "sed -i s/5/B/ f");
    outside("sed -i s/9/U/ f");
    succeed({"export", "box"});
    succeed({"restore", "box", "early"});
    succeed({"undo", "box"});
    EXPECT_EQ(onHost(), "12345678U");
    succeed({"export", "box"});
    EXPECT_EQ(onHost(), "A2345678U");

    // The work of the export that was undone is to be reviewed again where it still exists.
    succeed({"restore", "box", "before-restore-2"});
    succeed({"export", "box"});
    EXPECT_EQ(onHost(), "A234B678U");
}

TEST_F(Baselines, WhatWasExportedAsTheSnapshotHasItIsNotReviewedTwice)
{
    in("box", "sed -i s/1/A/ f");
    succeed({"snapshot", "box", "early"});
    succeed({"export", "box"});
    succeed({"restore", "box", "early"});
    EXPECT_THAT(changes("box"), IsEmpty());
    succeed({"undo", "box"});
    EXPECT_THAT(changes("box"), ElementsAre("f modified"));
}

TEST_F(Baselines, AnUndoBringsTheWorkBackIntoSnapshotsAndForks)
{
    in("box", "sed -i s/1/A/ f");
    succeed({"export", "box"});
    succeed({"snapshot", "box", "exported"});
    succeed({"fork", "box", "twin"});
    EXPECT_THAT(changes("twin"), IsEmpty());
    EXPECT_EQ(paddock({"undo", "twin"}).status, 1);

    succeed({"undo", "box"});
    EXPECT_EQ(listed("twin")["changes"], 1);
    succeed({"discard", "box", "."});
    EXPECT_EQ(paddock({"rm", "box"}).status, 3);
    succeed({"restore", "box", "exported"});
    EXPECT_THAT(changes("box"), ElementsAre("f modified"));
    succeed({"rm", "--force", "box"});
    EXPECT_THAT(changes("twin"), ElementsAre("f modified"));
    succeed({"export", "twin"});
    EXPECT_EQ(onHost(), "A23456789");
}

} // namespace paddock::test
