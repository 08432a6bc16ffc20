#pragma once

#include "core/policy/model/host_rule.h"

#include <chrono>
#include <vector>

namespace paddock::policy {

/// One [[network.http]] table. core/network/http matches requests against it.
struct HttpRule {
    enum class Action { Allow, Ask, Deny, Mock };

    struct Rate {
        std::uint32_t count = 0;
        std::chrono::seconds period{}; ///< Zero for a budget that lasts the run.
        std::string text;              ///< "60/min".
    };

    /// A reply from the rule, unless `sandbox` is set.
    struct Mock {
        int status = 200;
        std::vector<std::pair<std::string, std::string>> headers;
        std::string body;
        std::string file;    ///< Has the body, if not empty. Relative to the project, and within it.
        std::string sandbox; ///< Has a server at `port` of its loopback.
        std::uint16_t port = 0;
    };

    HostRule host;
    std::vector<std::string> methods; ///< In capitals. Empty for all.
    std::string path = "/**";         ///< A * stays within a segment, and a ** is any number of whole ones.
    Action action = Action::Deny;
    std::optional<Rate> rate;
    Mock mock;

    /// "allow GET api.github.com/repos/**". Safe to show.
    std::string text() const;
};

} // namespace paddock::policy
