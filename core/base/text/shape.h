#pragma once

#include "core/base/sys/result.h"

#include <limits>

namespace paddock::text {

/// What a client's request may take in memory once it is parsed, besides its own bytes.
constexpr std::size_t requestMemory = 64 << 20;

/// Looks at JSON before it is parsed, in one pass and with no memory. Code::Protocol if it is nested too
/// deeply, and Code::Limit if its values would take more than about `memory` bytes. It may still be invalid.
Result<> checkJsonShape(std::string_view text, std::size_t memory = std::numeric_limits<std::size_t>::max());

} // namespace paddock::text
