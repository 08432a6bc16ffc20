#pragma once

#include "tests/support/cli/cli_test.h"

namespace paddock::test {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// Has scripts on its PATH in place of agents.
class StandInTest : public CliTest {
protected:
    StandInTest() { environment["PATH"] = home.mkdir("bin") + ':' + environment["PATH"]; }

    /// By default it prints each argument in angle brackets.
    void install(const std::string& program, const std::string& body = "printf '<%s>' \"$@\"") const
    {
        home.write("bin/" + program, "#!/bin/bash\n" + body + '\n', 0755);
    }
    void writeProfile(const std::string& id, const std::string& toml) const
    {
        paddockHome.write("config/agents/" + id + ".toml", toml);
    }
    /// A script in a sandbox that has Claude Code's profile.
    Outcome withClaude(const std::string& script) const
    {
        return inside(script, {"--rm", "--agent", "claude"});
    }
};

} // namespace paddock::test
