#pragma once

#include "core/files/tree/tree.h"
#include "core/setup/homes/own_home.h"

#include <functional>

namespace paddock::homes {

/// Whether the sandbox of this workspace's folder has put a file or link of its own into its home. What
/// Paddock carried in, logins and caches do not count. It stops at the first, and is true if it cannot tell.
bool hasOwnFiles(const std::string& workspaceFolder, tree::LockedFiles* locked);

/// A file, link or empty folder in which a sandbox's home differs from what lies beneath it.
struct Change {
    std::string path; ///< Inside.
    const rootfs::HomePart* part = nullptr;
    tree::Node node; ///< With no mode if it was deleted.
    bool replaces = false;
    const std::string* cache = nullptr; ///< The one that it is in.

    std::string inPart() const { return path.substr(part->target.size() + 1); }
};

struct Scope {
    enum class Caches { Also, Only, Not };
    std::vector<std::string> paths; ///< Inside. Empty for all.
    Caches caches = Caches::Also;
};

/// Calls `visit` until it returns false. Of a cache, only what the machine lacks counts, and no deletion. The
/// changes refer to `home`.
Result<> visitChanges(const OwnHome& home, const Scope& scope, tree::LockedFiles* locked,
                      const std::function<bool(Change)>& visit);
/// All of them, in tree::PathOrder.
Result<std::vector<Change>> findChanges(const OwnHome& home, const Scope& scope, tree::LockedFiles* locked);

} // namespace paddock::homes
