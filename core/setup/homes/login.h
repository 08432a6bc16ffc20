#pragma once

#include "core/base/sys/caller.h"
#include "core/setup/agents/profiles.h"

#include <optional>

/// Tells a login from whatever else its file holds. The files are a sandbox's, and so hostile.
namespace paddock::homes {

struct Login {
    std::string path; ///< Inside.
    /// Patterns for the keys that are the login, with "/" between levels and perhaps "=VALUE" at the end.
    /// Without any, the whole file is, unless it is an environment file.
    agents::Words keys;
    bool isFolder = false; ///< Each regular file directly in it is one.

    bool isWholeFile() const { return keys.empty() && !path.ends_with(".env"); }
    /// The login in the file's content: empty if there is none, and nothing if that cannot be read.
    std::optional<std::string> takeFrom(const std::string& content) const;
    /// The content with another result of takeFrom() in place of its own. Empty if nothing is left.
    std::string putInto(const std::string& content, const std::string& login) const;
    bool isAllOf(const std::string& content) const;
};

/// Those of every profile, since any sandbox may run any agent. `inside` has the sandbox's variables.
std::vector<Login> loginsOfProfiles(const std::string& configFolder, const sys::Caller& inside);

} // namespace paddock::homes
