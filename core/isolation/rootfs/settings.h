#pragma once

#include "core/base/sys/caller.h"

namespace paddock::rootfs {

/// The user's settings for package managers, cut down to the keys that resources/root.toml lists and with
/// no credentials: by the path of each file, its content, which is empty if there is nothing to carry.
std::map<std::string, std::string> carriedSettings(const sys::Caller& caller, const std::string& pnpmStore);

/// The store that pnpm uses for the project outside the sandbox. Inside, the project is a file system of its
/// own, so pnpm must be told: it would start a new store in the project, and install everything again.
std::string pnpmStoreFor(const sys::Caller& caller, const std::string& project);

} // namespace paddock::rootfs
