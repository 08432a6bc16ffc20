#pragma once

#include "tests/support/cli/cli_test.h"

namespace paddock::test {

/// A repository with the file `a`, in which git ignores `out/`, `experiments/` and `.claude/worktrees/`.
class RemovalTest : public CliTest {
protected:
    void SetUp() override
    {
        home.write(".gitconfig",
                   "[user]\nname = Tester\nemail = tester@example.test\n[init]\ndefaultBranch = main\n"
                   "[protocol \"file\"]\nallow = always\n");
        onHost("git init -q; seq 20 > a; printf 'out/\\nexperiments/\\n.claude/worktrees/\\n' > .gitignore; "
               "git add -A; git "
               "commit -qm First");
    }

    std::string onHost(const std::string& script) const
    {
        const Outcome outcome = outside("set -e; " + script);
        EXPECT_EQ(outcome.status, 0) << script << '\n' << outcome.err;
        return outcome.out;
    }

    void work(const std::string& name, const std::string& script) const
    {
        succeed({"run", "--name", name, "--", "sh", "-ec", script});
    }

    std::string in(const std::string& name, const std::string& script) const
    {
        return succeed({"exec", name, "--", "sh", "-ec", script});
    }

    /// The newest first.
    Words removed() const
    {
        Words names;
        for (const Json& sandbox : json({"ls", "--removed", "--json"}))
            names.push_back(sandbox["name"]);
        return names;
    }
};

} // namespace paddock::test
