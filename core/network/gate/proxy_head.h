#pragma once

#include "core/base/sys/result.h"

#include <cstdint>

namespace paddock::gate {

struct RequestForProxy {
    std::string head; ///< Without the empty line that ends it.
    std::uint64_t bodySize = 0;
};

/// `head` ends with its first empty line. It is built anew, so that the proxy cannot read its framing
/// otherwise than we do.
Result<RequestForProxy> rewriteForProxy(std::string_view head, const std::string& authority);

} // namespace paddock::gate
