#pragma once

#include "core/api/client/connection.h"

/// What the commands that show and answer requests share.
namespace paddock::cli {

/// "curl in NAME wants to connect to docs.rs:443".
std::string describeRequest(const Json& request);
/// All that the window's card says.
void printRequest(const Json& request);
/// Calls request.approve or request.deny with `params`, and says what was decided.
Result<> answerRequest(client::Connection& daemon, bool allow, const Json& params);

/// `paddock watch`.
Result<> watchRequests(client::Connection& daemon);

} // namespace paddock::cli
