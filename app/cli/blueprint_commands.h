#pragma once

#include "app/cli/command_line.h"
#include "core/base/text/json.h"

namespace paddock::cli {

void addBlueprintCommands(Command top);

/// Prints what a `blueprint.progress` notification brings, on standard error.
void showSetUp(const Json& progress);

} // namespace paddock::cli
