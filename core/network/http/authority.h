#pragma once

#include "core/base/sys/result.h"

namespace paddock::http {

/// The certificate, as PEM, of the authority that signs for the hosts whose TLS the gate opens. There is one
/// for each state folder, made by the first call, and only sandboxes trust it. Thread-safe.
Result<std::string> authorityCertificate(const std::string& stateFolder);

} // namespace paddock::http
