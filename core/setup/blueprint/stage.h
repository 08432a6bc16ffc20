#pragma once

#include "core/base/sys/process.h"

namespace paddock::blueprint {

struct Step {
    std::string title; ///< As the user wrote it.
    std::vector<std::string> argv;
    sys::Environment environment; ///< On top of the sandbox's.
    std::string folder;           ///< Absolute, or relative to the project.
};

/// The steps of one blueprint, without those of what it extends. They make one layer.
struct Stage {
    std::string blueprint;
    std::vector<Step> steps;
    /// Paths in the project, which may hold wildcards. A folder stands for all that is in it.
    std::vector<std::string> inputs;
};

/// A hash of the steps, and of the inputs as they are in `project` now. `unmatched` gets those that name
/// nothing.
Result<std::string> fingerprint(const Stage& stage, const std::string& project,
                                std::vector<std::string>& unmatched);

} // namespace paddock::blueprint
