#pragma once

#include "core/base/sys/process.h"
#include "tests/support/world/temp_folder.h"

#include <nlohmann/json.hpp>

namespace paddock::test {

/// GitHub's API on a Unix socket, for the real gh. Its repositories are acme/shop and the fork me/shop.
/// Failures throw.
class MockGitHub {
public:
    static constexpr auto token = "gho_madeUpForTheTests0123456789";

    MockGitHub();

    /// With these, gh talks to the mock and is logged in, and git finds its repositories at any ssh address.
    sys::Environment variables() const;
    /// Takes the login out of gh's settings.
    void logOut() const;
    std::string path(std::string_view relative) const { return m_folder.path(relative); }

    /// Each as {number, into, from, branch, base, title, body, draft, state, head}. The first is 412.
    nlohmann::json pulls() const { return control(nlohmann::json::object())["pulls"]; }
    /// The host and path of all that gh has asked.
    std::vector<std::string> requests() const { return control(nlohmann::json::object())["requests"]; }
    /// Sets `checks` ({name, conclusion, log}, or a commit's status), `reviews`, `comments`, `on_lines`,
    /// `decision` or `state`. A state of MERGED makes a real squash.
    void change(int number, const nlohmann::json& fields) const;
    void deleteBranchesAtMerge() const;

private:
    nlohmann::json control(const nlohmann::json& order) const;

    TempFolder m_folder;
    sys::Child m_python;
};

} // namespace paddock::test
