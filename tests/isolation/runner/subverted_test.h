#pragma once

#include "tests/support/cli/cli_test.h"

namespace paddock::test {

/// A daemon whose paddock-runner is the program in subverted/.
class SubvertedTest : public CliTest {
protected:
    SubvertedTest();

    /// Starts the daemon, with runners that have this fault; see subverted::readFault().
    void startDaemon(const std::string& fault = {}) const;
    /// Starts it, and the sandboxes "box" and "second", which each write a file.
    void openBoth() const;
    /// The command that has the runner of "box" do this.
    static Words subvert(Words words);
    bool logs(const std::string& text) const;

    TempFolder programs;
};

} // namespace paddock::test
