#pragma once

#include <string_view>

namespace paddock::secret_scan {

/// Whether a file keeps secrets by its layout, with no telling name beside each: a jar of cookies, a table
/// with a column of passwords, or a Secret of Kubernetes.
bool isStoreOfSecrets(std::string_view path, std::string_view text);

} // namespace paddock::secret_scan
