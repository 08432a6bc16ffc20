#pragma once

#include "core/policy/model/host_rule.h"

#include <vector>

namespace paddock::http {

/// A value that the sandbox knows only by its placeholder.
struct Secret {
    std::string name;
    /// If it is as long as the value, an echo of the value becomes this. Otherwise it becomes asterisks.
    std::string placeholder;
    std::string value;
    /// TLS is opened for these. They still need allowing.
    std::vector<policy::HostRule> hosts;
    std::int64_t expires = 0;          ///< Milliseconds since 1970, or 0 for never. Checked at each request.
    std::vector<std::string> gateways; ///< As in policy::Secret, like the next.
    bool besideLogin = false;
};

} // namespace paddock::http
