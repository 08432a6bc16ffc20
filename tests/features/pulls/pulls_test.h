#pragma once

#include "tests/support/cli/cli_test.h"
#include "tests/support/forge/mock_github.h"

namespace paddock::test {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// A project whose `origin` is acme/shop on the mock, and the real gh.
class PullsTest : public CliTest {
protected:
    PullsTest()
    {
        environment.merge(github.variables());
        project.write("a.txt", "one\n");
        commitAll();
        user("git remote add origin git@github.com:acme/shop.git && git push -q -u origin main");
    }

    /// Runs a script on the host, which has to succeed.
    std::string user(const std::string& script) const
    {
        const auto outcome = outside("set -e; " + script);
        EXPECT_EQ(outcome.status, 0) << script << '\n' << outcome;
        return outcome.out;
    }
    std::string onForge(const std::string& arguments, const std::string& repository = "acme/shop") const
    {
        return user("git -C " + github.path(repository + ".git") + ' ' + arguments);
    }
    /// Changes files in the sandbox "box", which is made the first time.
    void edit(const std::string& script) const
    {
        if (listed("box").is_null())
            succeed({"run", "--name", "box", "--", "sh", "-c", script});
        else
            succeed({"exec", "box", "--", "sh", "-c", script});
    }
    void commit(const std::string& script, const std::string& message,
                const std::string& branch = "retry") const
    {
        edit(script);
        succeed({"export", "box", "--branch", branch, "-m", message});
    }
    void openFirst() const
    {
        commit("echo two >> a.txt", "Add retries\n\nThe store is often busy.");
        succeed({"pr", "box"});
    }
    Json status() const { return listed("box")["pull_request"]; }
    /// As a colleague does, in a clone of their own.
    void pushAsReviewer(const std::string& script) const
    {
        user("cd $(mktemp -d); git clone -q -b retry " + github.path("acme/shop.git") + " .; " + script +
             "; git add .; git commit -qm Suggestion; git push -q");
    }

    MockGitHub github;
};

} // namespace paddock::test
