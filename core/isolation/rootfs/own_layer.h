#pragma once

#include "core/isolation/rootfs/plan.h"

namespace paddock::rootfs {

/// The folder of Paddock's own files for one run, by their paths inside. What is in its `etc` before the
/// root is planned lies over the system's, and is read-only.
inline std::string ownLayer(const Request& request)
{
    return request.scratch + "/system/own";
}

} // namespace paddock::rootfs
