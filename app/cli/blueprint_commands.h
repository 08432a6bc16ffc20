#pragma once

#include "app/cli/command_line.h"
#include "core/api/types/blueprints.h"

namespace paddock::cli {

void addBlueprintCommands(Command top);

/// Prints what a `blueprint.progress` notification brings, on standard error.
void showSetUp(const api::BlueprintProgress& progress);

} // namespace paddock::cli
