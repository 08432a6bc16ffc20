#pragma once

#include "core/features/ask/channel.h"
#include "core/supervisor/approvals/desk.h"

namespace paddock::asking {

/// `paddock-ask mcp`: serves requests as MCP tools on the exchange's streams, until its input has ended and
/// every call is answered.
void serveTools(supervisor::Desk& desk, const supervisor::SandboxPtr& sandbox, Exchange& exchange);

} // namespace paddock::asking
