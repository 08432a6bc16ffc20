#pragma once

#include "core/policy/model/host.h"

#include <memory>
#include <openssl/ssl.h>
#include <vector>

/// Making certificates. Not for use outside this folder and its tests.
namespace paddock::http {

struct OpenSslFree {
    void operator()(BIO* bio) const { ::BIO_free(bio); }
    void operator()(EVP_PKEY* key) const { ::EVP_PKEY_free(key); }
    void operator()(X509* certificate) const { ::X509_free(certificate); }
    void operator()(SSL* session) const { ::SSL_free(session); }
    void operator()(SSL_CTX* context) const { ::SSL_CTX_free(context); }
};
template <typename T>
using Owned = std::unique_ptr<T, OpenSslFree>;

/// `operation`, and why OpenSSL's last call on this thread failed.
std::unexpected<Error> failOpenSsl(std::string_view operation);

/// A certificate and its private key.
struct Identity {
    Owned<EVP_PKEY> key;
    Owned<X509> certificate;

    static Result<Identity> newAuthority(const std::string& name);
    /// Reads what keyPem() and certificatePem() wrote, in that order.
    static Result<Identity> fromPem(std::string_view pem);

    /// A server's identity, signed by this one, which lasts a month.
    Result<Identity> issue(const std::vector<policy::Host>& hosts) const;
    std::string keyPem() const;
    std::string certificatePem() const;
};

} // namespace paddock::http
