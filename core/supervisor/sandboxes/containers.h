#pragma once

#include "core/isolation/namespaces/subordinate_ids.h"
#include "core/supervisor/backend/backend.h"
#include "core/supervisor/sandboxes/spec.h"

/// What a start does about containers. docs/reference/containers.md has the whole picture.
namespace paddock::supervisor {

/// Code::Unsupported, with the command that mends it, if the machine lacks anything for them. It blocks.
Result<boot::SubordinateIds> requireContainerSupport(const Spec& spec);

/// Adds the engine, its store and the shared layers to a root whose scratch folder has been chosen.
Result<> addEngine(rootfs::Request& root, const workspace::Workspace& workspace, const std::string& state);

/// A blueprint's image has no Podman, and its set-up needs none.
bool couldRunContainers(const Spec& spec);

/// Whether the sandbox gets Paddock's `docker`. It does not where the machine has no such program, since
/// scripts take that as the sign to go without.
bool getsDocker(const Spec& spec, const sys::Caller& caller);
Result<> installDocker(const backend::Publisher& publisher);

/// Leads the clients to the engine.
void addContainerVariables(sys::Environment& environment);

} // namespace paddock::supervisor
