#pragma once

#include "core/policy/model/settings.h"

namespace paddock::policy {

/// Puts layers, given in any order, on top of the defaults. A single value replaces the one below it, and
/// lists add up. Pass a repository's file only once the user has trusted its digest.
Policy merge(const std::vector<Settings>& layers);

struct Explanation {
    std::string key;
    std::string value; ///< Safe to show.
    Origin origin;
};

/// Every value that merge() takes from these layers and the defaults, in the order of the manual.
std::vector<Explanation> explain(const std::vector<Settings>& layers);

/// What one layer says, with whatever widens access first.
std::vector<Permission> grants(const Settings& settings);

struct PermissionChanges {
    std::vector<Permission> added;
    std::vector<Permission> removed;

    /// Whether something that widens was added, or something that narrows was removed.
    bool widens() const;
};

/// Comments, order and spelling make no difference.
PermissionChanges compareGrants(const Settings& before, const Settings& after);

} // namespace paddock::policy
