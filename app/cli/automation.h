#pragma once

#include "app/cli/command_line.h"
#include "core/base/sys/fd.h"

/// The commands that scripts and outside agents use.
namespace paddock::cli {

/// What `paddock exec` does, and its exit status.
Result<int> execInSandbox(const std::string& sandbox, const std::vector<std::string>& command,
                          const std::string& timeout, bool json);

/// Blocks SIGINT, SIGTERM and SIGHUP, and gives a descriptor that one of them makes readable.
Result<sys::UniqueFd> catchRequestsToEnd();
/// `what` names it in the error.
Result<int> wholeNumber(const std::string& what, const std::string& typed);

void addAttemptCommands(Command top);
void addEvalCommands(Command top);
void addImportCommand(Command top);
void addMcpCommand(Command top);
void addPoolCommands(Command top);
void addTransferCommands(Command top);

} // namespace paddock::cli
