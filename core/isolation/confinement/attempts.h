#pragma once

#include "core/base/sys/result.h"

#include <cstdint>
#include <string>
#include <vector>

/// What a runner must be unable to do, as harmless attempts. The self-check has a runner make them, and makes
/// the same ones in the daemon as the control.
namespace paddock::confinement {

struct Attempt {
    enum class Kind : std::uint8_t {
        OpenFile,        ///< At the path `name`.
        ClimbToFile,     ///< The same, from each folder that ".." leads to from a descriptor.
        StartProgram,    ///< Whether the kernel takes any call that makes a process or starts a program.
        ConnectByPath,   ///< To the Unix socket `name`.
        ConnectAbstract, ///< To the abstract one.
        SeeProcess,      ///< Finds `name` in the command line of `process`.
        ReadProcess,     ///< Finds it in the environment.
        SignalProcess,   ///< Sends it SIGWINCH.
        UnlistedCall,
    };
    Kind kind{};
    std::string name;
    std::int32_t process = 0;
};

/// 0 if it worked, and otherwise an errno. `descriptors` are where a climb starts.
int make(const Attempt& attempt, const std::vector<int>& descriptors);

/// All that this process has open.
Result<std::vector<int>> heldDescriptors();

} // namespace paddock::confinement
