#pragma once

#include "core/policy/model/secret.h"

namespace paddock::secrets {

/// Random bytes that are made once and kept in the state folder. They make placeholders the same in every
/// run, and unknown to anyone who has not been in a sandbox. Thread-safe.
Result<std::string> placeholderSeed(const std::string& stateFolder);

/// What the sandbox gets in place of `value`. It has the value's length and its provider's public prefix,
/// unless the secret has a shape. No other character of the value has any effect on it.
Result<std::string> placeholderFor(const policy::Secret& secret, std::string_view value,
                                   std::string_view seed);

} // namespace paddock::secrets
