#pragma once

#include "core/isolation/namespaces/helper_link.h"

#include <cstdint>

namespace paddock::boot {

/// The further ids that the machine lends the user, and that containers' users get.
struct SubordinateIds {
    struct Range {
        std::uint32_t first = 0;
        std::uint32_t count = 0;
        bool holds(std::uint32_t id) const { return id >= first && id - first < count; }
    };
    Range users;
    Range groups;

    /// Code::Unsupported, with the command that mends it, if there are none or they cannot be mapped.
    static Result<SubordinateIds> find();

    /// A helper that has these as well as the user's own. A sandbox that it launches can run containers.
    Result<HelperLink> startHelper() const;
};

} // namespace paddock::boot
