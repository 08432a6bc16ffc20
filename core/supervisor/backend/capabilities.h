#pragma once

#include "core/policy/model/policy.h"

namespace paddock::backend {

/// What a back end can enforce or offer, of the things that not every wall can.
struct Capabilities {
    std::string name;
    bool holdsCommands = false; ///< It sees a program before it starts.
    bool passesDevices = false;
    bool nestsNamespaces = false;

    /// Code::Unsupported, with the rule's place, if the policy needs anything else.
    Result<> require(const policy::Policy& policy) const;
};

} // namespace paddock::backend
