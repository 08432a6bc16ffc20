#include "core/policy/model/merge.h"

#include "core/policy/model/blueprint.h"
#include "core/policy/model/keys.h"

#include <algorithm>
#include <set>

namespace paddock::policy {
namespace {

const Settings& defaultSettings()
{
    static const Settings defaults = [] {
        Settings settings{.layer = Layer::Defaults};
        for (const Key& key : keys())
            if (!key.fallback.empty())
                settings.add(key.name, key.fallback, {}).value();
        return settings;
    }();
    return defaults;
}

/// The entries that no later one replaces: by key, and within a key from the lowest layer up.
std::vector<const Entry*> entriesInForce(std::vector<const Settings*> layers)
{
    std::ranges::stable_sort(layers, {}, &Settings::layer);
    std::vector<const Entry*> inForce;
    for (const Key& key : keys()) {
        const std::size_t first = inForce.size();
        std::set<std::string_view> seen;
        for (auto layer = layers.rbegin(); layer != layers.rend(); ++layer)
            for (auto entry = (*layer)->entries.rbegin(); entry != (*layer)->entries.rend(); ++entry)
                if (entry->key == key.name && seen.insert(entry->meaning.identity).second)
                    inForce.push_back(&*entry);
        std::reverse(inForce.begin() + first, inForce.end());
    }
    return inForce;
}

std::vector<const Entry*> entriesOverDefaults(const std::vector<Settings>& layers)
{
    std::vector<const Settings*> all{&defaultSettings()};
    for (const auto& layer : layers)
        all.push_back(&layer);
    return entriesInForce(std::move(all));
}

std::vector<Permission> without(std::vector<Permission> these, const std::vector<Permission>& those)
{
    std::set<std::string_view> sentences;
    for (const auto& grant : those)
        sentences.insert(grant.sentence);
    std::erase_if(these, [&](const Permission& grant) { return sentences.contains(grant.sentence); });
    return these;
}

} // namespace

Policy merge(const std::vector<Settings>& layers)
{
    Policy policy;
    for (const Entry* entry : entriesOverDefaults(layers))
        entry->meaning.apply(policy, entry->origin);
    return policy;
}

std::vector<Explanation> explain(const std::vector<Settings>& layers)
{
    std::vector<Explanation> rows;
    for (const Entry* entry : entriesOverDefaults(layers))
        rows.push_back({entry->key, entry->meaning.shown, entry->origin});
    return rows;
}

std::vector<Permission> grants(const Settings& settings)
{
    std::vector<Permission> all;
    for (const Entry* entry : entriesInForce({&settings}))
        all.push_back(entry->meaning.grant);
    for (const auto& blueprint : settings.blueprints)
        std::ranges::move(grantsOf(*blueprint), std::back_inserter(all));
    std::ranges::stable_partition(
        all, [](const Permission& grant) { return grant.effect == Permission::Effect::Widens; });
    return all;
}

bool PermissionChanges::widens() const
{
    return std::ranges::count(added, Permission::Effect::Widens, &Permission::effect) > 0 ||
           std::ranges::count(removed, Permission::Effect::Narrows, &Permission::effect) > 0;
}

PermissionChanges compareGrants(const Settings& before, const Settings& after)
{
    const auto old = grants(before);
    const auto present = grants(after);
    return {without(present, old), without(old, present)};
}

} // namespace paddock::policy
