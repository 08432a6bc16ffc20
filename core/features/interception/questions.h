#pragma once

#include "core/network/http/interceptor.h"
#include "core/supervisor/approvals/request_kind.h"

/// Requests of the kind "http" in the queue.
namespace paddock::interception {

/// A yes for once is for exactly these bytes. A longer one is for the method and address, without the query.
approvals::Question cardOf(const http::Question& question);

std::vector<http::Permit> permitsOf(const std::vector<approvals::Grant>& grants);

/// With it, an agent can run `paddock-ask http METHOD URL`.
supervisor::RequestKind httpRequestKind(const std::function<http::Plan(const supervisor::Sandbox&)>& planOf);

} // namespace paddock::interception
