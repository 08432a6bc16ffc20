#pragma once

#include "core/supervisor/sandboxes/run.h"

/// A command's owner is the client that started it and takes all its output. The next daemon keeps that
/// output for as long as the owner's process lives, however slowly it reads.
namespace paddock::supervisor {

/// Until the result goes, the next daemon would wait for `process`, a pidfd.
[[nodiscard]] std::shared_ptr<void> noteOwner(Run& run, const std::string& session, int process);

/// For each session of an adopted run, calls `giveUp` once nobody can come back for it. An owner that has
/// died by then has hung up on its command. It ends with `context`.
void awaitOwners(Run& run, QObject& context, const std::function<void(const SessionPtr&)>& giveUp);

} // namespace paddock::supervisor
