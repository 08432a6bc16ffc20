#pragma once

#include "core/base/sys/result.h"

#include <cstdint>
#include <nlohmann/json_fwd.hpp>

namespace paddock {

/// In memory its strings are raw bytes. They are made byte-safe once, in encodeJson() and decodeJson().
using Json = nlohmann::json;

namespace text {

std::string encodeJson(Json value, int indent = -1);
/// Code::Protocol if it is not JSON, or is nested too deeply.
Result<Json> decodeJson(std::string_view text);

} // namespace text
} // namespace paddock
