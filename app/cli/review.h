#pragma once

#include "app/cli/command_line.h"
#include "core/api/client/connection.h"
#include "core/api/types/compare.h"
#include "core/api/types/review.h"

#include <vector>

namespace paddock::api {
struct Sandbox;
}

namespace paddock::cli {

/// What `paddock diff` and `paddock export` do. No paths means the default selection.
Result<> printPatch(client::Connection& daemon, const std::string& sandbox);
Result<> exportPaths(client::Connection& daemon, const std::string& sandbox,
                     const std::vector<std::string>& paths, bool dryRun);

/// The reply of review.patch, with all its pages joined.
Result<api::ReviewPatch::Reply> fetchPatch(client::Connection& daemon, api::ReviewPatch params);
/// Exactly as it is, unless standard output is a terminal.
void showPatch(const std::string& patch);
void sayUnsentPrompts(const api::Sandbox& sandbox);
enum class Shown { Patch, List, Json };
Result<int> showComparison(const api::Points& points, Shown as);
/// `number` is as the user wrote it.
Result<api::Points> pointsOfTurn(const std::string& sandbox, const std::string& number);

/// As a table.
void printChangeList(const std::vector<api::Change>& changes, bool withHunks);

/// Says what the sandbox has in git that its diff does not show.
void nameGitWork(client::Connection& daemon, const std::string& sandbox);

/// Names the removed sandboxes that were not deleted early because of their work.
void reportSpared(const std::vector<std::string>& names);

void addSnapshotCommands(Command top);
void addTurnCommands(Command top);
void addCommentCommands(Command top);
void addExportCommands(Command top);
void addInboundCommands(Command top);
void addPullCommand(Command top);
void addStorageCommands(Command top);

} // namespace paddock::cli
