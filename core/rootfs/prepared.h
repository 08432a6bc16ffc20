#pragma once

#include "core/rootfs/plan.h"

namespace paddock::rootfs {

/// What a blueprint brings into a root. All paths are real ones in the state folder.
struct Prepared {
    /// What set-up installed and, last, the image: topmost first. Empty for the host's system.
    std::vector<std::string> system;
    /// What set-up left in its `kept` folder, topmost first.
    std::vector<std::string> homes;
    /// Holds the home and the caches' layers, in place of the usual folder. May be empty.
    std::string kept;
    /// `homes` have been copied into `kept`, so they are not mounted.
    bool homesAreCopied = false;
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
Result<launch::Mount> imageStep(const Request& request, const GitSettings::Files& git);

/// Lays what set-up left under the home, the tools' homes and the caches, and adds the repositories.
/// `kept` is the folder that holds the former.
Result<> addPrepared(Plan& plan, const Request& request, const std::string& kept);

} // namespace paddock::rootfs
