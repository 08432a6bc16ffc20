#pragma once

#include "core/files/remotes/remotes.h"
#include "core/supervisor/approvals/request_kind.h"

#include <span>

/// What the user is asked about a project's remotes, and what git inside is told of the answer.
namespace paddock::remotes {

supervisor::RequestKind fetchKind();

/// A yes covers `all`, which the user is shown, and no remote that comes later.
approvals::Question fetchQuestion(const Remote& asked, const std::vector<Remote>& all);
/// `refs` are the sandbox's words.
approvals::Question pushQuestion(const Remote& asked, std::span<const std::string> refs);

std::string whyNotFetched(const Remote& remote, const approvals::Answer& answer);
std::string whyNotPushed(const approvals::Answer& answer);

} // namespace paddock::remotes
