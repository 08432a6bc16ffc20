#pragma once

#include "core/files/secret_scan/tokens.h"
#include "core/files/secret_scan/values.h"

#include <optional>
#include <string>

namespace paddock::secret_scan {

/// The secrets in a text of any format, in no order. They may overlap.
///
/// No format is parsed: a file that its own parser would refuse, and a line that is commented out, give a
/// secret away just as well.
std::vector<Span> findSecrets(std::string_view text, Reading reading);

/// What goes with a secret.
enum class Cut { Value, Line };
/// Settings without their secrets, and otherwise byte for byte. Empty if one cannot be cut out cleanly.
std::optional<std::string> withoutSecrets(std::string_view text, Cut cut,
                                          Reading reading = Reading::Settings);

} // namespace paddock::secret_scan
