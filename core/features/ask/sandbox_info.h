#pragma once

#include "core/supervisor/approvals/approvals.h"

/// What an agent is told about its sandbox, as lines of plain text. The sandbox is running.
namespace paddock::ask {

std::string whatIsAllowed(const supervisor::Approvals& approvals, const supervisor::Sandbox& sandbox);
/// The runner's `lines` about the latest denials and limits, and the requests that have no answer yet.
std::string whatWasDenied(const supervisor::Approvals& approvals, const supervisor::Sandbox& sandbox,
                          std::vector<std::string> lines);

} // namespace paddock::ask
