#pragma once

#include "app/cli/command_line.h"

/// The commands that scripts and outside agents use.
namespace paddock::cli {

/// What `paddock exec` does, and its exit status.
Result<int> execInSandbox(const std::string& sandbox, const std::vector<std::string>& command,
                          const std::string& timeout, bool json);

void addImportCommand(Command top);
void addMcpCommand(Command top);
void addPoolCommands(Command top);
void addTransferCommands(Command top);

} // namespace paddock::cli
