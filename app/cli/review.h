#pragma once

#include "app/cli/command_line.h"
#include "core/api/client/connection.h"

#include <vector>

namespace paddock::cli {

/// What `paddock diff` and `paddock export` do. No paths means the default selection.
Result<> printPatch(client::Connection& daemon, const std::string& sandbox);
Result<> exportPaths(client::Connection& daemon, const std::string& sandbox,
                     const std::vector<std::string>& paths, bool dryRun);

/// Appends every page of review.patch to `patch`, and returns the last answer.
Result<Json> fetchPatch(client::Connection& daemon, Json params, std::string& patch);
/// Exactly as it is, unless standard output is a terminal.
void showPatch(const std::string& patch);

/// The `changes` and `notes` of a review, as a table.
void printChangeList(const Json& review, bool withHunks);

/// Says what the sandbox has in git that its diff does not show.
void nameGitWork(client::Connection& daemon, const std::string& sandbox);

/// Names the removed sandboxes that were not deleted early because of their work.
void reportSpared(const Json& names);

void addSnapshotCommands(Command top);
void addExportCommands(Command top);
void addInboundCommands(Command top);
void addStorageCommands(Command top);

} // namespace paddock::cli
