#pragma once

#include "core/files/snapshots/packs.h"

namespace paddock::snapshots {

/// Whether to go without a folder, given its path beneath the top one.
using LeaveOut = std::function<Result<bool>(const std::string& path, const Entry& folder)>;

/// Makes the new folder `to` from a stored one. It does not sync. After a failure the caller removes `to`,
/// and after a crash also `to` + ".links".
Result<> unpack(Packs& packs, const Entry& folder, const std::string& to, const LeaveOut& leaveOut = {});

} // namespace paddock::snapshots
