#include "core/network/http/rate_meter.h"

namespace paddock::http {

std::optional<std::chrono::seconds> RateMeter::waitFor(const Rule& rule, Time now)
{
    if (!rule.rate)
        return std::nullopt;
    const auto& [most, period, written] = *rule.rate;
    auto& [total, recent] = m_uses[rule.text()];
    if (period.count() == 0)
        return total < most ? std::nullopt : std::optional(period);
    while (!recent.empty() && recent.front() + period <= now)
        recent.pop_front();
    if (recent.size() < most)
        return std::nullopt;
    return std::chrono::ceil<std::chrono::seconds>(recent[recent.size() - most] + period - now);
}

void RateMeter::count(const Rule& rule, Time now)
{
    if (!rule.rate)
        return;
    auto& [total, recent] = m_uses[rule.text()];
    ++total;
    recent.push_back(now);
    if (recent.size() > rule.rate->count)
        recent.pop_front();
}

} // namespace paddock::http
