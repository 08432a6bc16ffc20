#pragma once

#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "tests/support/cli/cli_test.h"

namespace paddock::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// One sandbox, "box", worked on through the command line.
class ReviewCliTest : public CliTest {
protected:
    /// Lists every name, type, mode and content outside ".git".
    static constexpr const char* listTree =
        R"(find . -mindepth 1 -name .git -prune -o -printf '%y %m %p %l\0' | sort -z | tr '\0' '\n'
           find . -name .git -prune -o -type f -print0 | sort -z | xargs -0r md5sum)";

    /// These run a script that has to succeed, and return its output.
    std::string host(const std::string& script) const
    {
        const auto outcome = outside("set -e; " + script);
        if (outcome.status != 0)
            throw std::runtime_error(script + ": " + testing::PrintToString(outcome));
        return outcome.out;
    }
    std::string agent(const std::string& script) const
    {
        return succeed({"exec", "box", "--", "bash", "-ec", script});
    }
    /// Leaves the sandbox stopped.
    std::string begin(const std::string& script, Words options = {}) const
    {
        options.insert(options.begin(), {"run", "--name", "box"});
        options.insert(options.end(), {"--", "bash", "-ec", script});
        return succeed(options);
    }

    /// Such as "modified a" and "renamed a b".
    Words changes() const
    {
        Words lines;
        for (const Json& change : json({"diff", "box", "--json"}))
            lines.push_back(change.value("status", "") + ' ' +
                            (change["old_path"].is_string() ? change.value("old_path", "") + ' ' : "") +
                            change.value("path", ""));
        return lines;
    }

    std::string hunkOf(const std::string& path, std::size_t number) const
    {
        for (const Json& change : json({"diff", "box", "--json"}))
            if (change["path"] == path)
                return change["hunks"].at(number)["id"];
        throw std::runtime_error(path + " has no change");
    }

    /// Expects this exit status and a project that is as it was, and returns what was said.
    std::string refused(const Words& arguments, int status) const
    {
        const auto before = describeTree(project.path());
        const auto outcome = paddock(arguments);
        EXPECT_EQ(outcome.status, status) << outcome;
        EXPECT_EQ(describeTree(project.path()), before);
        return outcome.err;
    }
};

} // namespace paddock::test
