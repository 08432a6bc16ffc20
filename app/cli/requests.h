#pragma once

#include "core/protocol/json.h"

namespace paddock::cli {

/// "curl in NAME wants to connect to docs.rs:443".
std::string describeRequest(const Json& request);

} // namespace paddock::cli
