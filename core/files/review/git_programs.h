#pragma once

#include "core/base/confined/worker.h"
#include "core/files/git/users_settings.h"

#include <set>

namespace paddock::review {

/// The files that git's settings and hooks would run in one checkout, or take more settings from. All
/// paths are absolute, and need not exist.
///
/// Any setting can name one, except those known not to. A script that is named is read for the files that
/// it names in turn. Nothing is run, so a name that a script computes is not found.
struct GitPrograms {
    /// `searchPath` is the user's PATH.
    static Result<GitPrograms> in(const std::string& top, const git::UsersSettings& settings,
                                  const std::string& searchPath, confined::Worker& worker);

    bool includes(const std::string& path) const;
    /// Whether a link at this path would stand in for a folder that holds one of them.
    bool liesBeneath(const std::string& path) const;

    std::set<std::string> files;
    std::set<std::string> folders;  ///< All that is in these.
    std::set<std::string> patterns; ///< As a shell has them.
    /// Each package.json whose scripts are run, with their names.
    std::map<std::string, std::set<std::string>> packageScripts;
};

} // namespace paddock::review
