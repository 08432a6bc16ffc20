#pragma once

#include "core/isolation/helper/steps.h"

/// The only privileged code. docs/security.md gives the order to read it in.
namespace paddock::isolation {

/// The helper's whole life: takes its privilege, answers requests on its channel, starts a sandbox with
/// `steps`, and kills it when the channel closes. `mode` is "--rootless", "--service" or
/// wire::subordinateIdsMode. Returns the process's exit status.
int runHelper(std::string_view mode, Steps steps);

} // namespace paddock::isolation
