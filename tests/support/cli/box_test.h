#pragma once

#include "tests/support/cli/cli_test.h"

#include <csignal>

namespace paddock::test {

/// Idle sandboxes, and scripts in them.
class BoxTest : public CliTest {
protected:
    void startBox(const std::string& name = "box", const Words& options = {}) const
    {
        Words arguments{"run", "--detach", "--name", name};
        arguments.insert(arguments.end(), options.begin(), options.end());
        succeed(arguments);
    }

    std::string in(const std::string& name, const std::string& script) const
    {
        return succeed({"exec", name, "--", "bash", "-ec", script});
    }

    /// "PATH STATUS" for each change that is left to review.
    Words changesOf(const Words& command) const
    {
        Words changes;
        for (const Json& change : json(command))
            changes.push_back(change.value("path", "") + ' ' + change.value("status", ""));
        return changes;
    }
    Words changes(const std::string& name) const { return changesOf({"diff", name, "--json"}); }
};

} // namespace paddock::test
