#pragma once

#include "core/base/sys/process.h"

#include <memory>
#include <set>

namespace paddock::git {

/// Those of a caller's variables that decide which git runs and which settings it reads. They hold no
/// secret, so they can be stored. Folders of PATH that lie in `project` come last.
sys::Environment settingsVariables(const sys::Environment& environment, const std::string& project);

/// Everything that the user's own git is set to in one folder, from every level and include.
struct UsersSettings {
    struct Entry {
        std::string name; ///< The first and last parts are in lower case.
        std::string value;
        std::string file; ///< The absolute path of the file that says so; empty for a variable.
    };

    /// Git itself is asked, and again only once a file has changed. Where it is missing or refuses, the
    /// usual files are read. Thread-safe.
    static Result<std::shared_ptr<const UsersSettings>> in(const std::string& folder,
                                                           const sys::Environment& environment);

    /// The value that wins, or null.
    const std::string* find(std::string_view name) const;
    bool isOn(std::string_view name) const;
    /// A setting's path as an absolute one. `from` is the folder that a relative one starts in.
    std::string expand(const std::string& path, const std::string& from) const;

    std::vector<Entry> entries;  ///< The later wins.
    std::set<std::string> files; ///< All that git reads settings from, or would if they had any.
    std::string home;
    /// The repository's folder that its worktrees share; empty if the folder is no top level.
    std::string commonFolder;
    std::string
        globalIgnores; ///< The text of core.excludesFile or its default, after a rule for agents' caches.
    std::string localIgnores; ///< The text of info/exclude.
    std::size_t stamp = 0;    ///< Differs when any of the above does.
};

} // namespace paddock::git
