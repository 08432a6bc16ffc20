#pragma once

#include "core/base/sys/result.h"

#include <nlohmann/json_fwd.hpp>

namespace paddock::importer {

/// It keeps the order in which keys were written.
using Document = nlohmann::ordered_json;

/// JSON with comments and trailing commas, as editors write it. The error starts with "line N".
Result<Document> parseJsonc(std::string_view bytes);

} // namespace paddock::importer
