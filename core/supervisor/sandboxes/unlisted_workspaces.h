#pragma once

#include "core/supervisor/sandboxes/services.h"
#include "core/supervisor/sandboxes/stored_sandbox.h"

/// Workspaces that the database does not list: it was damaged, or its disk was full, or the daemon died
/// before the next batch. None of these is a reason to delete anybody's work.
namespace paddock::supervisor {

/// Leaves a copy of a sandbox's row beside its workspace, if that exists. Call it on the sandbox's strand.
void labelWorkspace(const Services& services, const database::SandboxRow& row);

/// What to list the workspace `id` as, which has no row. Empty if it is half made, or holds nothing.
std::optional<database::SandboxRow> rowForStray(const Services& services, const std::string& id);

} // namespace paddock::supervisor
