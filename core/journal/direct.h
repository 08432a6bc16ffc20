#pragma once

#include "core/journal/blobs.h"
#include "core/tree/tree.h"

/// Carrying out steps with no journal, where a step too few does no harm: in a sandbox, or in a folder of
/// our own. Each file is replaced at once, and only if it still holds `before`; else Code::Conflict.
namespace paddock::journal {

/// `root` is a plain folder or a mounted overlay.
Result<> writeIntoFolder(tree::Root& root, Steps steps, const Blobs& blobs);

/// Writes into the first of `layers` what makes the stack show the steps. It must not be mounted.
Result<> writeIntoLayer(const std::vector<std::string>& layers, tree::LockedFiles* locked, Steps steps,
                        const Blobs& blobs);

} // namespace paddock::journal
