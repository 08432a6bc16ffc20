#pragma once

#include "app/cli/command_line.h"

namespace paddock::cli {

void addMountCommand(Command top);

} // namespace paddock::cli
