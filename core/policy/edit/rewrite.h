#pragma once

#include "core/base/text/json.h"

#include <vector>

/// A settings file as JSON and back, so that a form can edit it.
namespace paddock::editing {

/// All that a TOML text says, whether or not it is a valid policy. What JSON cannot hold, such as a date, is
/// null. An error names `file` and the line.
Result<Json> valuesOf(std::string_view text, const std::string& file);

/// `text`, changed only where `wanted` differs from its values. Comments, order and spelling stay.
Result<std::string> rewrite(const std::string& text, const Json& wanted, const std::string& file);

/// The names that lead to `key`, such as "network.allow", as it is written on a line of valid TOML. In a
/// blueprint they begin with "blueprints" and its name. Empty if it is not there.
std::vector<std::string> namesAt(std::string_view text, int line, std::string_view key);

} // namespace paddock::editing
