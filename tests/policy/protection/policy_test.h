#pragma once

#include "tests/support/cli/cli_test.h"

namespace paddock::test {

class PolicyTest : public CliTest {
protected:
    /// Writes the project's paddock.toml, and trusts it.
    void trust(std::string_view toml) const
    {
        project.write("paddock.toml", toml);
        succeed({"trust"});
    }
};

} // namespace paddock::test
