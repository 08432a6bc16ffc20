#pragma once

#include "core/supervisor/approvals/approvals.h"

/// What an agent is told about its sandbox, as lines of plain text. The sandbox is running.
namespace paddock::ask {

std::string whatIsAllowed(const supervisor::Approvals& approvals, const supervisor::Sandbox& sandbox);
/// The latest denials and limits that were hit, and the requests that have no answer yet.
std::string whatWasDenied(const supervisor::Approvals& approvals, const supervisor::Sandbox& sandbox);

} // namespace paddock::ask
