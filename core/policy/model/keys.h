#pragma once

#include "core/policy/model/input.h"
#include "core/policy/model/settings.h"

#include <span>

/// The keys of paddock.toml. A new one needs a row in keys(), a reader in meanings.h, a member of Policy,
/// and its lines in resources/schemas/paddock.schema.json, docs/policy.md and ui/policy/form.cpp, which tests
/// compare.
namespace paddock::policy {

constexpr int settingsVersion = 1;

struct Key {
    enum class Shape {
        One,
        List,
        Map,        ///< A table with names of the user's choosing.
        MapOfLists, ///< Each element reaches the reader under the name of its list.
    };

    std::string_view name; ///< "agent", "network.allow".
    Shape shape;
    Input::Type type; ///< Of each value.
    /// Gets a value of the right type, and among the choices if there are any.
    Result<Meaning> (*read)(const Input&);
    std::string_view fallback; ///< The default, as on a command line; empty if there is none.
    std::vector<std::string_view> choices;
};

std::span<const Key> keys();

/// The candidate that takes the fewest edits to reach, with or without its table.
std::string_view nearestKey(std::string_view name, std::span<const std::string_view> candidates);

} // namespace paddock::policy
