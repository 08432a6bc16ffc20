#include "core/policy/model/policy.h"

namespace paddock::policy {

NetworkRules Policy::Network::rules() const
{
    const auto withSources = [](const SettingList<HostRule>& list) {
        std::vector<HostRule> sourced;
        sourced.reserve(list.size());
        for (const auto& rule : list)
            sourced.push_back(rule.value.withSource(rule.origin.words()));
        return sourced;
    };
    return {byDefault.value, withSources(allow), withSources(allowPrivate), withSources(deny),
            withSources(denyQuietly)};
}

} // namespace paddock::policy
