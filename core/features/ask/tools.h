#pragma once

#include "core/features/ask/channel.h"
#include "core/supervisor/approvals/approvals.h"

namespace paddock::ask {

/// `paddock-ask mcp`: serves requests as MCP tools on the exchange's streams, until its input has ended and
/// every call is answered.
void serveTools(supervisor::Approvals& approvals, const supervisor::SandboxPtr& sandbox, Exchange& exchange);

} // namespace paddock::ask
