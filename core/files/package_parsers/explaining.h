#pragma once

#include "core/files/git/package_jobs.h"
#include "core/files/package_parsers/lock.h"

namespace paddock::locks {

struct LockSide {
    std::string_view text;
    Lock lock;
};

/// Takes the lines that `changes` account for out of both sides, and counts those in which the rest differs.
/// So whatever the readers overlook is counted. Blank lines, line endings and trailing commas are not.
Result<std::uint32_t> countUnexplained(const LockSide& before, const LockSide& after,
                                       const std::vector<PackageChange>& changes);

} // namespace paddock::locks
