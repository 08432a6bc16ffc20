#pragma once

#include "core/supervisor/runner/ask_service.h"

namespace paddock::runner {

/// `paddock-ask mcp`: serves the same requests as MCP tools, for as long as the exchange lasts.
void serveTools(AskService& service, Exchange& exchange);

} // namespace paddock::runner
