#pragma once

#include "tests/support/cli/cli_test.h"

#include "core/base/sys/files.h"

namespace paddock::test {

using testing::HasSubstr;
using testing::Not;

class ToolsTest : public CliTest {
protected:
    /// The output of a script of which every command has to succeed: on the host, and in a sandbox.
    std::string onHost(const std::string& script) const { return outputOf(outside(strict + script)); }
    std::string inSandbox(const std::string& script, const Words& options = {"--rm"}) const
    {
        return outputOf(inside(strict + script, options));
    }

    /// The same, and what it put into its home is kept for the project.
    std::string inKeptHome(const std::string& script) const
    {
        const std::string name = "kept-" + sys::randomHex(4);
        std::string output = inSandbox(script, {"--name", name});
        succeed({"agents", "home", "--keep", name});
        return output;
    }

    /// A sandbox that has run `first`, and runs `then` once it is finished with a line of input.
    Running paused(const std::string& first, const std::string& then) const
    {
        Running sandbox =
            start({"run", "--rm", "--", "bash", "-c", strict + first + "; echo ready; read -r; " + then});
        sandbox.await("ready\n");
        return sandbox;
    }

    void putOnPath(const std::string& folder) { environment["PATH"] = folder + ":" + environment["PATH"]; }
    std::string script(const std::string& inHome, const std::string& body) const
    {
        return home.write(inHome, "#!/bin/sh\n" + body + "\n", 0755);
    }

    static std::string outputOf(const Outcome& outcome)
    {
        if (outcome.status != 0)
            throw std::runtime_error(testing::PrintToString(outcome));
        return outcome.out;
    }

    static constexpr const char* strict = "set -e -o pipefail; ";
};

} // namespace paddock::test
