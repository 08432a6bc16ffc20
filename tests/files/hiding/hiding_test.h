#pragma once

#include "core/base/sys/files.h"
#include "tests/support/cli/cli_test.h"

namespace paddock::test {

using testing::HasSubstr;
using testing::Not;

/// A project with one commit. Every secret in these tests has the word CANARY in it.
class HidingTest : public CliTest {
protected:
    /// Prints each file and git object that gives a secret away.
    static constexpr const char* findCanaries = R"sh(
        grep -rl CANARY . | sort
        find . -name HEAD -not -path '*/logs/*' -not -path '*/refs/*' -printf '%h\n' | sort | while read -r repository; do
            git --git-dir="$repository" --work-tree=. cat-file --batch-all-objects --batch | grep -a CANARY || true
        done)sh";
    /// Fails or prints something unless the repository is sound.
    static constexpr const char* checkRepository = "git fsck --no-dangling 2>&1; git log --all --reflog "
                                                   "--raw >/dev/null; git gc -q; git fsck --no-dangling 2>&1";

    HidingTest()
    {
        environment["KEY"] = "CANARYh4Tn8Wq2Zr6Yb1Kd9Mv3Xc7Lp5Gs0Fj";
        project.write("a", "1\n");
        commitAll();
    }

    /// These run a script that has to succeed.
    std::string host(const std::string& script) const { return sound(outside("set -e; " + script)).out; }
    Outcome sandboxed(const std::string& script, const Words& options = {"--rm"}) const
    {
        return sound(inside("set -e; " + script, options));
    }
    std::string agent(const std::string& script) const
    {
        return succeed({"exec", "box", "--", "sh", "-ec", script});
    }

private:
    static Outcome sound(Outcome outcome)
    {
        if (outcome.status != 0)
            throw std::runtime_error(testing::PrintToString(outcome));
        return outcome;
    }
};

} // namespace paddock::test
