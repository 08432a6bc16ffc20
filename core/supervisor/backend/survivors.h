#pragma once

#include "core/base/sys/places.h"
#include "core/supervisor/backend/backend.h"

#include <set>

namespace paddock::backend {

/// The sandboxes that have outlived the last daemon.
struct Survivors {
    /// Connects to every keeper. Those that cannot be adopted are ended.
    static Survivors find(const sys::Places& places);

    std::map<std::string, std::unique_ptr<Backend>> adopted; ///< By the sandbox's id, like the next.
    std::map<std::string, Error> ended;
    /// Keepers that have only the output of an ended sandbox, by its session.
    std::map<std::string, std::shared_ptr<Keeper>> unread;
    /// The folders and cgroups of those that are adopted.
    std::set<std::string> pathsInUse;
};

/// Where a sandbox's keeper waits for the next daemon.
std::string keeperSocket(const sys::Places& places, const std::string& sandbox);
std::string unreadOutputSocket(const sys::Places& places, const std::string& session);

} // namespace paddock::backend
