#pragma once

#include "core/supervisor/approvals/approvals.h"
#include "core/supervisor/sandboxes/run.h"

namespace paddock::ports {

class Ports;

/// Gives a run the `xdg-open` that raises a request of the kind below.
Result<> installOpener(const supervisor::Run& run);

/// "browser": a yes opens one address in the user's browser, and the port that it needs on the host.
supervisor::RequestKind browserKind(supervisor::Services& services, const Ports& all);

} // namespace paddock::ports
