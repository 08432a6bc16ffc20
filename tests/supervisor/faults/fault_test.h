#pragma once

#include "tests/support/cli/cli_test.h"

namespace paddock::test {

/// A process of the test world. /proc shows no others.
struct Process {
    pid_t pid = 0;
    pid_t parent = 0;
    std::string name;
    bool inSandbox = false;
};
std::vector<Process> processesOfTheWorld();
/// The runners that have no sandbox yet, and so no filter.
std::vector<Process> spareRunners();

/// Moves this test into a mount namespace of its own, in which it may mount.
void takeOwnMounts();

/// The environment's value of `name`, for longer runs than the suite's.
int numberFromEnvironment(const char* name, int otherwise);

class FaultTest : public CliTest {
protected:
    /// Starts the daemon if need be.
    pid_t daemonPid() const;
    /// What each of the daemon's descriptors is open on.
    Words daemonDescriptors() const;
    /// With every sandbox stopped: waits until there is no process, cgroup, mount, socket, run's folder or
    /// unlisted workspace, and the daemon has at most `descriptors` open. Returns what stayed. It kills the
    /// spare's runner, after which the daemon has to let go of the rest.
    Words leftovers(std::size_t descriptors) const;
    /// The same without waiting.
    Words presentLeftovers(std::size_t descriptors) const;
    std::string stateFolder() const { return environment.at("PADDOCK_HOME") + "/state"; }
};

} // namespace paddock::test
