#pragma once

/// paddock-runner: the confined process that reads all that one running sandbox says. It has the gate, opened
/// TLS, the terminals, the watcher, the limits, the ask channel and that run's secrets.
namespace paddock::runner {

/// The whole life of the program, whose channel to its keeper is descriptor 3.
int runProgram();

} // namespace paddock::runner
