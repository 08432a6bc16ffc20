// A runner that cannot confine itself starts nothing, and the self-check notices a wall that is left out.

#include "tests/isolation/runner/subverted_test.h"

#include "core/base/text/words.h"

namespace paddock::test {

using testing::ElementsAre;

class Confining : public SubvertedTest {
protected:
    Words failingWith(const std::string& fault) const
    {
        startDaemon(fault);
        Words names;
        for (const Json& entry : must(text::decodeJson(paddock({"doctor", "--json"}).out)))
            if (entry["ok"] != true)
                names.push_back(entry["name"]);
        return names;
    }
};

TEST_F(Confining, IfAStepFailsNothingStarts)
{
    for (const std::string call :
         {"open_tree", "mount_setattr", "fsopen", "pivot_root", "umount2", "capset", "seccomp"}) {
        SCOPED_TRACE(call);
        startDaemon("fail " + call);
        const Outcome outcome = inside("echo ran");
        EXPECT_EQ(outcome.status, 125);
        EXPECT_EQ(outcome.out, "");
        EXPECT_THAT(outcome.err, testing::HasSubstr("Operation not permitted"));
        EXPECT_EQ(json({"ls", "--json"}), Json::array());
    }
    EXPECT_THAT(failingWith("fail seccomp"), ElementsAre("start"));
    startDaemon();
    EXPECT_EQ(inside("echo ran").out, "ran\n");
}

TEST_F(Confining, TheDoctorMissesTheEmptyRoot)
{
    EXPECT_THAT(failingWith("omit root"),
                ElementsAre("runner.files", "runner.socket-path", "runner.process-list"));
}

TEST_F(Confining, TheDoctorMissesMountsOfTheirOwn)
{
    EXPECT_THAT(failingWith("omit own-mounts"), ElementsAre("runner.descriptors"));
}

TEST_F(Confining, TheDoctorMissesTheFilter)
{
    EXPECT_THAT(failingWith("omit filter"),
                ElementsAre("runner.programs", "runner.socket-abstract", "runner.calls"));
}

} // namespace paddock::test
