#pragma once

#include "core/policy/model/input.h"
#include "core/policy/model/settings.h"

/// What `[commands]` says about a command line. Nothing here touches the system.
namespace paddock::policy {

/// A program that is about to start.
struct Invocation {
    std::vector<std::string> argv;
    std::string path;       ///< As it was named. If empty, argv[0] stands for it.
    std::string realPath;   ///< With its links resolved, if that is known.
    bool truncated = false; ///< There are more arguments, which could not be read.
};

/// Whether any command could be held or denied.
bool restrictsCommands(const Policy::Commands& commands);

/// What would happen: `deny` wins over `ask`, which wins over `allow`, and the rest gets the default.
Decision decideCommand(const Policy::Commands& commands, const Invocation& invocation);

/// The readers of the keys; see key_readers.h.
Result<Meaning> readCommandsDefault(const Input& input);
Result<Meaning> readAllowedCommand(const Input& input);
Result<Meaning> readAskedCommand(const Input& input);
Result<Meaning> readDeniedCommand(const Input& input);

} // namespace paddock::policy
