#pragma once

#include "core/policy/model/host_rule.h"

#include <chrono>
#include <vector>

namespace paddock::policy {

/// One `[[secrets]]` table: where a value comes from and where it may go. It never holds the value.
struct Secret {
    enum class Source { Environment, Keyring, Command };

    std::string env;
    std::string from; ///< "env:NAME", "keyring:NAME" or "command:LINE".
    std::vector<HostRule> hosts;
    std::string expires; ///< As written: a duration or a date. Empty for never.
    /// A source that has no value leaves the secret out. Otherwise that stops the start.
    bool optional = false;
    bool ask = false;   ///< A run gets it only once the agent has asked and the user has agreed.
    bool plain = false; ///< The sandbox gets the value itself.
    std::string shape;  ///< Of the placeholder; see fillShape(). Empty to go by the value's prefix.

    // No file sets these three.
    /// The origins to which the user's own agent sends it, such as "http://localhost:4000". It goes to
    /// those even without TLS.
    std::vector<std::string> gateways;
    /// It is sent along with the agent's own login, so another key in the same request is no fault.
    bool besideLogin = false;
    bool isAgents = false; ///< The agent sends it to its model.

    Source source() const;
    /// What follows the colon in `from`.
    std::string sourceName() const;
    /// When it ends if it is handed out at `now`, in milliseconds since 1970; 0 for never.
    std::int64_t endsAt(std::int64_t now) const;
    /// Such as `your keyring's "github"`. Safe to show.
    std::string sourceInWords() const;
    std::vector<std::string> hostNames() const;

    bool operator==(const Secret&) const = default;
};

struct Input;
/// Checks one table. An error is the cause alone.
Result<Secret> parseSecret(const Input& table);
/// Checks a secret that was not read from a file.
Result<> checkSecret(const Secret& secret);
Result<> checkKeyringName(std::string_view name);

/// `shape` with each "{N}" replaced by N letters and digits, and each "{Nx}" by N hexadecimal digits.
/// The result depends only on `shape` and `seed`.
Result<std::string> fillShape(std::string_view shape, std::string_view seed);

} // namespace paddock::policy
