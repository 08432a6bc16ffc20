#pragma once

#include "app/cli/command_line.h"
#include "core/api/client/connection.h"

/// What the commands that work on a sandbox's changes have in common.
namespace paddock::cli {

struct SelectionArguments {
    std::string sandbox;
    std::vector<std::string> paths;
    std::vector<std::string> hunks;
    std::vector<std::string> mine;
    std::vector<std::string> theirs;
    std::vector<std::string> markers;
    std::string work; ///< The id of a piece of git work, or empty for the sandbox's own files.

    /// NAME [PATH]... [--hunk ID]...
    Command& declareSelection(Command& command);
    Command& declareWork(Command& command);
    Command& declareResolutions(Command& command);

    /// The parameters `sandbox`, `files`, `hunks` and `resolve`. Inside the project a path is relative to
    /// the current folder, as for git, unless only the project's top makes it one of the changes.
    Result<Json> toParams(client::Connection& daemon) const;
};

/// Calls a method that merges. After a conflict, it shows both sides and the options that settle it.
Result<Json> callMerging(client::Connection& daemon, std::string_view method, Json params);

/// Prints "VERB PATH" for each of a list.
void printPaths(std::string_view verb, const Json& paths);

} // namespace paddock::cli
