#pragma once

#include "app/cli/command_line.h"

namespace paddock::cli {

/// allow, block, presets and propose.
void addNetworkCommands(Command top);
/// ports, forward and host-port.
void addPortCommands(Command top);

} // namespace paddock::cli
