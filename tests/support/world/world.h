#pragma once

#include <string>

namespace paddock::test {

/// Addresses that exist only in the test world, all on its loopback device.
constexpr const char* publicAddress =
    "203.0.113.10"; ///< docs.example.test, api.example.test, other.example.test
constexpr const char* lanAddress = "192.168.77.10"; ///< intranet.example.test
                                                    ///< 127.0.0.1 is also loopback.example.test.

/// Moves this process into a world of its own. Call it first in main(), before any thread exists.
///
/// The world has new network, mount and PID namespaces, so nothing can reach the machine's network
/// and every process that a test leaves behind dies with it. It has its own /etc/hosts, and TMPDIR and
/// HOME are in a folder that is removed afterwards. Started by root, the tests run as the ordinary user
/// "tester", unless PADDOCK_TEST_AS_ROOT is set. With it, an ordinary user runs them as uid 0 of a user
/// namespace. Any port can be bound.
void enterWorld(int argc, char** argv);

/// The path of a program in build/bin, or in the folder PADDOCK_TEST_PROGRAMS, as the tests' user can reach
/// it.
std::string program(const std::string& name);

} // namespace paddock::test
