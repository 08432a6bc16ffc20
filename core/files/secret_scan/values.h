#pragma once

#include "core/files/secret_scan/scan_cache.h"

#include <string>
#include <vector>

namespace paddock::secret_scan {

/// In lower case, and without digits.
std::vector<std::string> wordsOfName(std::string_view name);
/// Whether any value could be a secret under this name. Quick.
bool mayNameSecret(std::string_view name);
/// `name` is written in any manner, such as "DB_PASSWORD", "clientSecret" or "auth.token".
bool isSecret(std::string_view name, std::string_view value, Reading reading);

} // namespace paddock::secret_scan
