#pragma once

#include "core/base/sys/result.h"

#include <cstdint>
#include <nlohmann/json_fwd.hpp>

namespace paddock {

/// In memory its strings are raw bytes. They are made byte-safe once, in encode() and decode().
using Json = nlohmann::json;

namespace protocol {

constexpr int apiVersion = 1;
constexpr std::size_t largestRequest = 16 << 20;

std::string encode(Json value, int indent = -1);
/// Code::Protocol if it is not JSON, or is nested too deeply.
Result<Json> decode(std::string_view text);

/// Null for 0, else the time as the API writes it.
Json timeOrNull(std::int64_t ms);
/// Null for "".
Json textOrNull(const std::string& text);

} // namespace protocol
} // namespace paddock
