#pragma once

#include "app/cli/command_line.h"
#include "core/api/client/connection.h"
#include "core/api/types/export.h"

/// What the commands that work on a sandbox's changes have in common.
namespace paddock::cli {

/// What the user has named, as the API takes it.
struct Chosen {
    api::Selection selection;
    std::map<std::string, api::Resolution> resolve;

    /// Empty if no path was named.
    std::string firstPath() const { return selection.files ? selection.files->front().path : std::string(); }
};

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

    /// Inside the project a path is relative to the current folder, as for git, unless only the project's top
    /// makes it one of the changes. It also brings the piece of git work up to date.
    Result<Chosen> chosen(client::Connection& daemon) const;
};

/// After an error of the type `conflict`: shows both sides of each, and the options that settle it.
/// Returns the error without what has been shown.
Error showConflicts(const client::Connection& daemon, const Error& error);

/// Calls a method that merges.
template <typename M>
Result<typename M::Reply> callMerging(client::Connection& daemon, const M& params)
{
    auto reply = daemon.call(params);
    if (!reply && reply.error().code() == Error::Code::Conflict)
        return fail(showConflicts(daemon, reply.error()));
    return reply;
}

/// Prints "VERB PATH" for each of a list.
void printPaths(std::string_view verb, const std::vector<std::string>& paths);

} // namespace paddock::cli
