#pragma once

#include "core/isolation/rootfs/plan.h"

namespace paddock::rootfs {

/// What a blueprint brings into a root. All paths are real ones in the state folder.
struct Prepared {
    /// What set-up installed and, last, the image: topmost first. Empty for the machine's system.
    std::vector<std::string> system;
    /// What set-up left in its own folder, topmost first.
    std::vector<std::string> homes;
    /// For set-up: gets what is written to the system, in `upper`. Otherwise that is read-only.
    std::string systemDraft;
    /// Shown copy-on-write.
    std::vector<Granted> repositories;
};

inline bool hasImage(const Request& request)
{
    return request.prepared && !request.prepared->system.empty();
}

/// The step that makes the image the root, with the sandbox's own accounts and name service over it.
Result<wire::Mount> imageStep(const Request& request, const GitSettings::Files& git);

/// Adds the repositories, and lets set-up write to the system.
Result<> addPrepared(Plan& plan, const Request& request);

} // namespace paddock::rootfs
