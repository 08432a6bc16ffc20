#pragma once

#include "core/policy/model/merge.h"
#include "core/record/database/database.h"

/// Finds the settings that apply to a project. Only the user grants: the repository's own file counts
/// only as they trusted it.
namespace paddock::layers {

/// What to do while the repository's file is not trusted: fail with Code::Untrusted, or go on without its
/// edits.
enum class Unaccepted { Fail, UseLastTrusted };

struct RepositoryFile {
    std::string path;
    std::optional<policy::Settings> now;
    /// What the user trusted last, if they ever did and this release can read it.
    std::optional<policy::Settings> trusted;

    bool isTrusted() const { return !now || (trusted && trusted->digest == now->digest); }
};
Result<RepositoryFile> readRepositoryFile(database::Database& database, const std::string& project,
                                          Unaccepted unaccepted = Unaccepted::Fail);

/// Only what a repository's file takes away, with no digest. That is what is left of a trusted file that has
/// gone: whoever can commit could otherwise widen access by deleting it.
policy::Settings restrictionsOf(const std::optional<policy::Settings>& file);

/// Every layer but the command line's.
Result<std::vector<policy::Settings>> loadLayers(database::Database& database,
                                                 const std::string& configFolder, const std::string& project,
                                                 Unaccepted unaccepted = Unaccepted::Fail);

/// The variables that the user chose to pass from the project's hidden files, as a private layer.
Result<policy::Settings> chosenVariables(const std::map<std::string, std::vector<std::string>>& namesByFile);

} // namespace paddock::layers
