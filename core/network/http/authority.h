#pragma once

#include "core/policy/model/host.h"

namespace paddock::http {

/// The certificate, as PEM, of the authority that signs for the hosts whose TLS the gate opens. There is one
/// for each state folder, made by the first call, and only sandboxes trust it. Thread-safe.
Result<std::string> authorityCertificate(const std::string& stateFolder);

/// A new key for one host and its certificate from that authority, as PEM. Thread-safe.
Result<std::string> issueLeaf(const std::string& stateFolder, const policy::Host& host);

/// Where the system keeps the authorities that it trusts, by the hashes of their subjects.
std::string systemRootsFolder();

} // namespace paddock::http
