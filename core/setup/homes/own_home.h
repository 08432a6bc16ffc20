#pragma once

#include "core/files/tree/locked_files.h"
#include "core/isolation/rootfs/home_layout.h"
#include "core/setup/homes/login.h"

/// Each sandbox has a home of its own, in its workspace's folder. This library decides what passes from one
/// to the next. Its calls block.
namespace paddock::homes {

/// What is stored about one, so that it can be read while its sandbox is stopped.
struct OwnHome {
    rootfs::HomeLayout layout;
    std::string projectKey;
    std::vector<Login> logins;

    /// Nothing if the sandbox has not run with a lasting home.
    static Result<std::optional<OwnHome>> load(const std::string& folder);
    /// Stores it in `layout.own`, with the parts, caches and stand-ins that it had at earlier starts.
    Result<> save(const std::optional<OwnHome>& earlier);

    /// A path inside as the user reads it, with "~" for the home.
    std::string shown(const std::string& path) const;
    /// The reverse, for a path that may also be absolute, or relative to the home.
    std::string resolve(const std::string& typed) const;
};

/// Gives a fork's folder a copy of the home of the sandbox in `from`, which stands still meanwhile.
Result<> copyHome(const std::string& from, const std::string& to, tree::LockedFiles* locked);

} // namespace paddock::homes
