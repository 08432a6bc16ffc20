#pragma once

#include "core/api/client/connection.h"
#include "core/api/types/requests.h"

/// What the commands that show and answer requests share.
namespace paddock::cli {

/// "curl in NAME wants to connect to docs.rs:443".
std::string describeRequest(const api::Request& request);
/// All that the window's card says.
void printRequest(const api::Request& request);
/// These also say what was decided.
Result<> approveRequest(client::Connection& daemon, const api::RequestApprove& answer);
Result<> denyRequest(client::Connection& daemon, const api::RequestDeny& answer);

/// `paddock watch`.
Result<> watchRequests(client::Connection& daemon);

} // namespace paddock::cli
