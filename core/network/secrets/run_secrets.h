#pragma once

#include "core/network/secrets/sources.h"
#include "core/policy/model/policy.h"

#include <set>

namespace paddock::secrets {

/// A secret that a run may use.
struct Held {
    policy::Secret secret;
    std::string origin; ///< Who allowed it, in words.
    std::string value;
    std::string placeholder; ///< Empty if the secret is plain.
    std::int64_t ends = 0;   ///< Milliseconds since 1970, or 0 for never.
    std::string grant;       ///< The id of the answer that gave it. Empty if the policy did.

    bool hasEnded(std::int64_t now) const { return ends != 0 && ends <= now; }
};

/// Fetches the value and makes its placeholder. Blocks. Code::State if its date has passed.
Result<Held> take(const policy::Secret& secret, std::string origin, const Owner& owner,
                  const std::string& stateFolder);

/// The secrets of one run: the only place, besides its runner and its keeper, where their values are kept.
class RunSecrets {
public:
    /// Takes every secret but those on request. Blocks. An error names all that are missing.
    static Result<RunSecrets> fill(const policy::SettingList<policy::Secret>& secrets, const Owner& owner,
                                   const std::string& stateFolder, std::vector<std::string>& notices);

    const std::vector<Held>& held() const { return m_held; }
    /// Null if there is none.
    const Held* find(const std::string& env) const;
    /// Empty if there is none.
    std::string placeholderOf(const std::string& env) const;
    /// Replaces one with the same variable.
    void put(Held held);
    /// Its value is still kept out of commands.
    void drop(const std::string& env);

    /// `rules` with every host that may get a secret allowed.
    policy::NetworkRules allowHosts(policy::NetworkRules rules) const;
    /// Sets the secrets' variables, and swaps each value for its placeholder wherever else it stands.
    void prepare(sys::Environment& environment, std::vector<std::string>& argv) const;

    /// Set for every command from now on.
    sys::Environment trustVariables;
    bool trustCameLate = false; ///< Programs that already ran do not have them.

    /// Placeholders by value. A value comes before its own prefixes.
    using Swaps = std::map<std::string, std::string, std::greater<>>;
    /// All of it, for the next daemon.
    struct State {
        std::vector<Held> held;
        Swaps swaps;
        std::set<std::string> withheld;
        sys::Environment trustVariables;
        bool trustCameLate = false;
    };
    State state() const { return {m_held, m_swaps, m_withheld, trustVariables, trustCameLate}; }
    static RunSecrets from(State state);

private:
    void withhold(const policy::Secret& secret);

    std::vector<Held> m_held;
    Swaps m_swaps;
    /// Variables that `[env]` must not hand in, even while the secret is not held.
    std::set<std::string> m_withheld;
};

} // namespace paddock::secrets
