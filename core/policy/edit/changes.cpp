#include "core/policy/edit/changes.h"

#include "core/base/text/words.h"
#include "core/policy/edit/rewrite.h"
#include "core/policy/model/blueprint.h"
#include "core/policy/model/key_readers.h"
#include "core/policy/model/keys.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

namespace paddock::editing {
namespace {

using Effect = policy::Permission::Effect;
using Entries = std::vector<policy::Entry>;

Moment momentOfKey(std::string_view key)
{
    if (key == "agent" || key == "files.hide" || key == "files.reveal")
        return Moment::NewSandbox;
    if (key.starts_with("env."))
        return Moment::NextCommand;
    return key.starts_with("commands.") || (key.starts_with("network.") && key != "network.ca_file")
               ? Moment::Now
               : Moment::NextStart;
}

Moment momentOf(const policy::Entry& entry, bool added)
{
    if (entry.key == "files.workspace" && entry.meaning.shown == "empty")
        return Moment::NewSandbox;
    if (entry.key != "secrets")
        return momentOfKey(entry.key);
    // A run loses a secret at once, but its programs keep a value that they could read.
    policy::Policy alone;
    entry.meaning.apply(alone, entry.origin);
    const policy::Secret& secret = alone.secrets.front().value;
    return (added ? secret.ask : !secret.plain) ? Moment::Now : Moment::NextStart;
}

/// One table of ordinary keys, before or after.
struct Side {
    Entries entries;
    Json values;

    Json valueOf(std::string_view key) const
    {
        const Json* value = &values;
        for (const auto& name : text::split(key, '.'))
            value = value && value->contains(name) ? &(*value)[name] : nullptr;
        return value && !value->empty() ? *value : Json();
    }

    std::vector<const policy::Entry*> notIn(const Side& other, std::string_view key) const
    {
        std::set<std::string_view> theirs;
        for (const auto& entry : other.entries)
            if (entry.key == key)
                theirs.insert(entry.meaning.grant.sentence);
        std::vector<const policy::Entry*> own;
        for (const auto& entry : entries)
            if (entry.key == key && theirs.insert(entry.meaning.grant.sentence).second)
                own.push_back(&entry);
        return own;
    }
};

void compareKeys(std::vector<Change>& changes, const std::string& lead, const Side& before, const Side& after)
{
    for (const policy::Key& key : policy::keys()) {
        const auto added = after.notIn(before, key.name);
        const auto removed = before.notIn(after, key.name);
        const bool replaces = key.shape == policy::Key::Shape::One && !added.empty() && !removed.empty();
        for (const auto* entry : added) {
            const policy::Permission& grant = entry->meaning.grant;
            changes.push_back(
                {lead + grant.sentence, grant.effect == Effect::Widens, momentOf(*entry, true)});
            if (!replaces)
                continue;
            changes.back().widens |=
                grant.effect == Effect::Neutral && removed.front()->meaning.grant.effect == Effect::Narrows;
            changes.back().moment = std::max(changes.back().moment, momentOf(*removed.front(), false));
        }
        for (const auto* entry : removed)
            if (!replaces)
                changes.push_back({lead + "No longer: " + entry->meaning.grant.sentence,
                                   entry->meaning.grant.effect == Effect::Narrows, momentOf(*entry, false)});
        // These have details that their sentences leave out.
        if (!added.empty() || !removed.empty() || before.valueOf(key.name) == after.valueOf(key.name))
            continue;
        if (key.name == "network.http")
            changes.push_back({lead + "The order or the replies of the HTTP rules change."});
        else if (key.name == "network.proxy")
            changes.push_back({lead + "The proxy's address or password changes."});
        else if (key.name == "secrets")
            changes.push_back({lead + "The details of a secret change; a running sandbox loses that secret.",
                               false, Moment::NextStart});
    }
}

policy::Blueprint blueprintNamed(const policy::Settings& settings, const std::string& name)
{
    for (const auto& blueprint : settings.blueprints)
        if (blueprint->name == name)
            return *blueprint;
    return {.name = name};
}

void compareOwnKeys(std::vector<Change>& changes, policy::Blueprint before, policy::Blueprint after)
{
    const std::string lead = "Blueprint " + policy::inQuotes(after.name);
    const auto compare = [&](const policy::Blueprint& old, const policy::Blueprint& now, Moment moment) {
        const auto had = grantsOf(old);
        const auto has = grantsOf(now);
        for (const auto& grant : has)
            if (std::ranges::count(had, grant) == 0)
                changes.push_back({grant.sentence, grant.effect == Effect::Widens, moment});
        for (const auto& grant : had)
            if (std::ranges::count(has, grant) == 0)
                changes.push_back({"No longer: " + grant.sentence, grant.effect == Effect::Narrows, moment});
    };
    const auto takeInherited = [](policy::Blueprint& blueprint) {
        blueprint.overrides.clear();
        blueprint.dockerfileText.reset();
        policy::Blueprint inherited{.name = blueprint.name};
        inherited.extends.swap(blueprint.extends);
        inherited.without.swap(blueprint.without);
        return inherited;
    };
    compare(takeInherited(before), takeInherited(after), Moment::Mixed);
    compare(before, after, Moment::NewSandbox);
    if (before.inputs != after.inputs || before.context != after.context ||
        (before.setup != after.setup && std::ranges::is_permutation(before.setup, after.setup)))
        changes.push_back(
            {lead + " is built from other files, or in another order.", false, Moment::NewSandbox});
    if (before.description != after.description)
        changes.push_back({lead + " is described as " + policy::inQuotes(after.description) + "."});
}

} // namespace

std::vector<Change> changesBetween(const policy::Settings& before, const policy::Settings& after)
{
    Json old = valuesOf(before.text, {}).value_or(Json::object());
    Json now = valuesOf(after.text, {}).value_or(Json::object());
    std::vector<Change> changes;
    compareKeys(changes, "", {before.entries, old}, {after.entries, now});

    std::set<std::string> names;
    for (const auto* settings : {&before, &after})
        for (const auto& blueprint : settings->blueprints)
            names.insert(blueprint->name);
    for (const auto& name : names) {
        const std::string lead = "Blueprint " + policy::inQuotes(name);
        const Json& had = old["blueprints"][name];
        const Json& has = now["blueprints"][name];
        if (has.is_null())
            changes.push_back({lead + " is removed. Its sandboxes start only if another file defines it.",
                               false, Moment::NextStart});
        else if (had.is_null())
            changes.push_back({lead + " is added.", false, Moment::NewSandbox});
        const auto first = blueprintNamed(before, name);
        const auto second = blueprintNamed(after, name);
        if (has.is_null())
            continue;
        compareOwnKeys(changes, first, second);
        compareKeys(changes, lead + ": ", {first.overrides, had}, {second.overrides, has});
    }
    return changes;
}

} // namespace paddock::editing
