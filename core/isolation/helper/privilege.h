#pragma once

#include "core/base/sys/fd.h"

#include <cstdint>

namespace paddock::isolation {

/// Makes a user namespace in which the user keeps their own ids and this process holds every
/// capability. Those reach only what the user already owns.
Result<> enterUserNamespace();

/// The same, but with no id mapped. That is left to newuidmap and newgidmap, which the caller runs.
Result<> enterUnmappedUserNamespace();

/// Makes one more user namespace, in which the same user is uid 0. It owns none of the other namespaces.
Result<> becomeUidZero();

/// Keeps exactly the capabilities whose bits are set.
Result<> keepCapabilities(std::uint64_t bits);

/// Gives up every capability for good: not even running a program as uid 0 brings one back.
Result<> dropCapabilities();

/// Puts /dev/null in place of descriptors 0, 1 and 2.
Result<> dropStandardStreams();

} // namespace paddock::isolation
