#pragma once

#include "core/base/sys/caller.h"
#include "core/base/text/json.h"
#include "core/setup/agents/profiles.h"
#include "core/setup/documents/jobs.h"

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
    /// These ask a worker, and fail if that does.
    Result<jobs::TakeLogin::Reply> takeFrom(const std::string& content) const;
    /// The content with another login in place of its own. Empty if nothing is left.
    Result<std::string> putInto(const std::string& content, const std::string& login) const;
    /// The login, with what these settings of the user's say of it put on top.
    Result<std::string> beneath(const std::string& login, const Json& settings) const;
    /// Whether the earlier login was JSON, and this one is not yet.
    static Result<bool> isHalfWritten(const std::string& login, const std::string& earlier);
};

/// Those of every profile, since any sandbox may run any agent. `inside` has the sandbox's variables.
std::vector<Login> loginsOfProfiles(const std::string& configFolder, const sys::Caller& inside);

} // namespace paddock::homes
