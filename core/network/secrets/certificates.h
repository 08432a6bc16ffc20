#pragma once

#include <string>
#include <string_view>
#include <vector>

/// Lists of certificates, in the forms that programs read them in.
namespace paddock::secrets {

using Certificates = std::vector<std::string>; ///< Each in DER.

/// Whatever else the text holds, such as a private key or a certificate that is cut short, is left out.
Certificates certificatesIn(std::string_view pem);
std::string asPem(const Certificates& certificates);
/// A JKS file with Java's usual password. Every Java reads it, with or without the password.
std::string asJavaKeyStore(const Certificates& certificates);

} // namespace paddock::secrets
