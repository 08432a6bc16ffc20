#pragma once

#include "core/network/http/plan.h"

#include <deque>
#include <map>

namespace paddock::http {

/// Counts one run's requests against their rules' rates, in a sliding window. A rule keeps its count when
/// it moves in the file or its rate is changed.
class RateMeter {
public:
    using Time = std::chrono::steady_clock::time_point;

    /// Empty if there is room. Otherwise how long until there is, or zero if the run's budget is spent.
    std::optional<std::chrono::seconds> waitFor(const Rule& rule, Time now);
    void count(const Rule& rule, Time now);

private:
    struct Use {
        std::uint64_t total = 0;
        std::deque<Time> recent;
    };

    std::map<std::string, Use> m_uses;
};

} // namespace paddock::http
