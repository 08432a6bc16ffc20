#pragma once

#include "core/base/sys/result.h"

#include <optional>
#include <string>

namespace paddock::inbound {

/// A three-way merge that also takes changes which git finds too close: those of neighbouring lines, of
/// different words in one line, and lines that both sides add in one place. Empty if there is a conflict.
Result<std::optional<std::string>> mergeClosely(std::string_view base, std::string_view first,
                                                std::string_view second);

} // namespace paddock::inbound
