#pragma once

#include "core/base/sys/caller.h"

namespace paddock::rootfs {

/// The harmless ones of the caller's variables, and those that describe the user and the sandbox.
sys::Environment cleanEnvironment(const sys::Caller& caller, const std::string& sandboxName);

/// Whether a variable's name suggests that it holds a secret.
bool looksSecret(const std::string& name);

} // namespace paddock::rootfs
