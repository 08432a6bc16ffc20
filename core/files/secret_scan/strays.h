#pragma once

#include "core/files/secret_scan/readings.h"
#include "core/files/secret_scan/tokens.h"

namespace paddock::keys {

/// The long random words in settings, whatever they are called, but for those known to be harmless: digests,
/// ids, pictures, public keys and what is encrypted.
std::vector<Span> findStrays(std::string_view text, Reading reading);

} // namespace paddock::keys
