#pragma once

#include "core/base/sys/process.h"

namespace paddock::pulls {

/// Runs the user's own `gh` in their project, with their settings and login. Calls block.
class Gh {
public:
    /// Code::Unsupported if it is not on the caller's PATH.
    static Result<Gh> in(const std::string& project, const sys::Environment& environment);

    /// Code::Unsupported unless this is a GitHub. Ask first: gh gives its enterprise token to any host.
    Result<> checkServes(const std::string& host) const;
    /// Standard output. A failure carries what gh said, and is Code::Unsupported if it is not logged in.
    Result<std::string> run(const std::vector<std::string>& arguments, std::string_view input = {}) const;

private:
    std::string m_program;
    std::string m_project;
    sys::Environment m_environment;
};

/// Those of a caller's variables that find gh, its settings and its keyring. They hold no secret, so they can
/// be stored.
sys::Environment storableVariables(const sys::Environment& environment, const std::string& project);

} // namespace paddock::pulls
