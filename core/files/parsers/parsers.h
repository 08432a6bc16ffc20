#pragma once

#include "core/base/serving/serve.h"
#include "core/files/git/jobs.h"

/// Carries out the jobs of core/files/git/jobs.h. Only paddock-worker links this.
namespace paddock::parsers {

confined::Handlers fileHandlers();

/// With three lines of context.
Result<std::vector<diff::Hunk>> hunksBetween(std::string_view before, std::string_view after);
Result<diff::Merged> merge(const jobs::Merge& job);
Result<std::string> encodeBinary(const jobs::EncodeBinary& job);

Result<jobs::Compare::Reply> compare(const jobs::Compare& job);
jobs::Findings scanPatches(const jobs::ScanPatches& job);

Result<std::optional<std::string>> mergeClosely(const jobs::MergeClosely& job);

Result<std::string> without(const jobs::Without& job);
Result<bool> takesBack(const jobs::TakesBack& texts);
bool hasSameEdits(const jobs::HasSameEdits& job);

std::string packageScript(const jobs::PackageScript& job);
std::optional<bool> matchRules(const jobs::MatchRules& job);
bool ignoresAll(const jobs::IgnoresAll& job);
std::optional<std::string> firstCommit(const jobs::FirstCommit& job);
std::vector<std::string> listIndex(const jobs::ListIndex& job);
std::set<std::string> listCommits(const jobs::ListCommits& job);
bool namesRemote(const jobs::NamesRemote& job);
jobs::ReadPiece::Reply readPiece(const jobs::ReadPiece& job);
std::vector<std::string> listPaths(const jobs::ListPaths& job);
jobs::ReadGitFiles::Reply readGitFiles(const jobs::ReadGitFiles& job);

} // namespace paddock::parsers
