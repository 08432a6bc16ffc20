#pragma once

#include "core/base/text/json.h"

#include <nlohmann/json.hpp>

namespace paddock::agents {

/// The places in a document that a pattern such as "hooks/*/command" matches. Capitals do not matter, and
/// "*" also stands for each item of a list.
std::vector<Json::json_pointer> placesMatching(const Json& document, const std::string& pattern);

} // namespace paddock::agents
