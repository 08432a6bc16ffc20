#pragma once

#include "core/api/types/policy_keys.h"
#include "core/policy/model/input.h"
#include "core/policy/model/settings.h"

#include <span>

/// The keys of paddock.toml. A new one needs its description in core/api/types/policy_keys.cpp, a reader in
/// keys(), and a member of Policy.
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
    const api::PolicyKey* about;
};

std::span<const Key> keys();

Key::Shape shapeOf(const api::PolicyKey& key);
Input::Type typeOfValues(const api::PolicyKey& key);
std::vector<std::string_view> choicesOf(const api::PolicyKey& key);

/// The candidate that takes the fewest edits to reach, with or without its table.
std::string_view nearestKey(std::string_view name, std::span<const std::string_view> candidates);

} // namespace paddock::policy
