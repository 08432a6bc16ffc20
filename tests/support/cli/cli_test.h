#pragma once

#include "core/api/client/connection.h"
#include "tests/support/cli/running.h"
#include "tests/support/world/expect.h"
#include "tests/support/world/temp_folder.h"
#include "tests/support/world/world.h"

#include <nlohmann/json.hpp>

namespace paddock::test {

using Words = std::vector<std::string>;

/// A project, a home and a daemon of the test's own, driven through the real command line.
class CliTest : public testing::Test {
protected:
    CliTest();
    ~CliTest() override;

    /// Runs `paddock` in the project.
    Outcome paddock(const Words& arguments, std::string_view input = {}) const;
    Running start(const Words& arguments, Running::Streams streams = Running::Streams::Pipes) const;
    /// Runs it, requires success, and returns its standard output.
    std::string succeed(const Words& arguments) const;
    Json json(const Words& arguments) const;

    /// A shell script in the project: on the host, and in a new sandbox (by default one that is thrown away).
    Outcome outside(const std::string& script) const;
    Outcome inside(const std::string& script, const Words& options = {"--rm"}) const;

    /// Makes the project a git repository, and commits what is in it.
    void commitAll() const;
    /// The sandbox's events, or those of one kind.
    std::vector<Json> events(const std::string& sandbox, const std::string& kind = {}) const;
    /// Waits for a request that holds something, and returns the first.
    Json awaitRequest() const;
    /// The entry of `paddock ls --json`, or null.
    Json listed(const std::string& sandbox) const;
    /// A connection to this test's daemon, which is started if need be.
    client::Connection connectApi() const;
    /// Kills the daemon and its keepers, as a power cut would, and returns once their sandboxes have gone.
    void crashMachine() const;

    TempFolder project;
    TempFolder home;
    TempFolder paddockHome;
    /// Of everything that the test starts. build/bin is on its PATH.
    sys::Environment environment;
};

} // namespace paddock::test
