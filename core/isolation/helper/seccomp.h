#pragma once

#include "core/isolation/wire/messages.h"

#include <linux/filter.h>

namespace paddock::isolation {

/// The precompiled variant that fits the request's switches.
std::span<const sock_filter> filterFor(const wire::Launch& request, bool forContainers);

/// Installs it, and returns the descriptor on which paused calls arrive.
Result<sys::UniqueFd> installFilter(std::span<const sock_filter> instructions);

/// Adds a filter under which the calls that change an owner or an id succeed and do nothing. Package
/// managers insist on them, and only one id is mapped.
Result<> pretendOwnershipChanges();

} // namespace paddock::isolation
