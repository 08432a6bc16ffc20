#pragma once

#include "core/base/sys/process.h"

#include <functional>

namespace paddock::review {

/// The daemon's way into a sandbox, good for one call.
struct Access {
    /// The project's folder as the sandbox has it mounted; -1 if it is not, and stays so during the call.
    int mounted = -1;
    /// Runs a command in the sandbox, in the project's folder, and returns its standard output, which is
    /// hostile. Failing is an error. Empty if the sandbox is not running.
    std::function<Result<std::string>(const std::vector<std::string>& argv)> run;
};

} // namespace paddock::review
