#pragma once

#include "core/files/workspace/siblings.h"
#include "core/supervisor/sandboxes/boot_job.h"

/// Bringing further repositories into a sandbox. These block.
namespace paddock::supervisor {

workspace::Surroundings surroundingsOf(const Services& services, const std::string& project,
                                       const sys::Caller& caller);

/// The real paths of the repositories that the caller named, relative to their folder or else to the project.
Result<std::vector<std::string>> findSiblings(const Services& services, const Spec& spec,
                                              const sys::Caller& caller);

/// Freezes the siblings that the workspace still lacks, and adds what there is to tell of them to `booted`.
/// Returns the steps that mount them.
Result<std::vector<wire::Mount>> prepareSiblings(Services& services, const BootJob& job,
                                                 const workspace::Workspace& project, Booted& booted);

/// A sentence for each folder that the project points to and that the sandbox lacks.
std::vector<std::string> offerSiblings(const Services& services, const BootJob& job);

} // namespace paddock::supervisor
