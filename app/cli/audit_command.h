#pragma once

#include "app/cli/command_line.h"

namespace paddock::cli {

void addAuditCommand(Command top);

} // namespace paddock::cli
