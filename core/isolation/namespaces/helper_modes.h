#pragma once

#include "core/isolation/namespaces/helper_link.h"

namespace paddock::boot {

/// A helper that is the caller's child, in one of the modes of isolation::runHelper().
Result<HelperLink> startOwnHelper(const std::string& mode);

} // namespace paddock::boot
