#pragma once

#include "core/api/types/sandbox.h"

namespace paddock::api {

struct LimitsSet {
    static constexpr Method method{"limits.set", "Change a sandbox's limits",
                                   "They apply at once, and at later starts."};
    std::string sandbox;
    LimitChanges limits;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("limits", limits, "The limits to change. The others stay as they are");
    }

    using Reply = Sandbox;
};

} // namespace paddock::api
