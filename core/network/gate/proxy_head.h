#pragma once

#include "core/base/sys/result.h"

#include <cstdint>

namespace paddock::gate {

struct RequestForProxy {
    std::string head; ///< Without the empty line that ends it.
    std::uint64_t bodySize = 0;
};

/// `bytes` is a request up to its first empty line. That head is built anew, so that the proxy cannot read
/// its framing otherwise than we do.
Result<RequestForProxy> rewriteForProxy(std::string_view bytes, const std::string& authority);

} // namespace paddock::gate
