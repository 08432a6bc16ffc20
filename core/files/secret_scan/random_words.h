#pragma once

#include "core/files/secret_scan/scan_cache.h"
#include "core/files/secret_scan/tokens.h"

namespace paddock::secret_scan {

/// The long random words in settings, whatever they are called, but for those known to be harmless: digests,
/// ids, pictures, public keys and what is encrypted.
std::vector<Span> findStrays(std::string_view text, Reading reading);

} // namespace paddock::secret_scan
