#include "core/network/http/certificates.h"

#include "core/base/sys/fd.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/x509v3.h>

namespace paddock::http {
namespace {

struct Extension {
    int id;
    std::string value;
};

/// Signs itself if there is no `issuer`.
Result<Identity> makeIdentity(const std::string& name, int days, const std::vector<Extension>& extensions,
                              const Identity* issuer)
{
    Identity made{Owned<EVP_PKEY>(::EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256")),
                  Owned<X509>(::X509_new())};
    X509* certificate = made.certificate.get();
    if (!made.key || !certificate)
        return failOpenSsl("making a key");
    const Identity& signer = issuer ? *issuer : made;

    std::uint64_t serial = 0;
    bool ok = ::RAND_bytes(reinterpret_cast<unsigned char*>(&serial), sizeof serial) == 1 &&
              ::X509_set_version(certificate, X509_VERSION_3) &&
              ::ASN1_INTEGER_set_uint64(::X509_get_serialNumber(certificate), serial | 1) &&
              // Backdated, for a clock that is put back.
              ::X509_time_adj_ex(::X509_getm_notBefore(certificate), -7, 0, nullptr) &&
              ::X509_time_adj_ex(::X509_getm_notAfter(certificate), days, 0, nullptr) &&
              ::X509_NAME_add_entry_by_txt(::X509_get_subject_name(certificate), "CN", MBSTRING_UTF8,
                                           reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1, 0) &&
              ::X509_set_issuer_name(certificate, ::X509_get_subject_name(signer.certificate.get())) &&
              ::X509_set_pubkey(certificate, made.key.get());

    X509V3_CTX context{};
    ::X509V3_set_ctx(&context, signer.certificate.get(), certificate, nullptr, nullptr, 0);
    for (const auto& [id, value] : extensions) {
        X509_EXTENSION* extension = ::X509V3_EXT_conf_nid(nullptr, &context, id, value.c_str());
        ok = ok && extension && ::X509_add_ext(certificate, extension, -1);
        ::X509_EXTENSION_free(extension);
    }
    if (!ok || ::X509_sign(certificate, signer.key.get(), ::EVP_sha256()) <= 0)
        return failOpenSsl("making a certificate");
    return made;
}

template <typename Write>
std::string writtenBy(Write write)
{
    const Owned<BIO> memory(::BIO_new(::BIO_s_mem()));
    write(memory.get());
    char* bytes = nullptr;
    const long size = BIO_get_mem_data(memory.get(), &bytes);
    return {bytes, static_cast<std::size_t>(size)};
}

} // namespace

std::unexpected<Error> failOpenSsl(std::string_view operation)
{
    const char* reason = ::ERR_reason_error_string(::ERR_peek_last_error());
    ::ERR_clear_error();
    return fail(Error::Code::System, std::string(operation) + ": " + (reason ? reason : "OpenSSL failed"));
}

// Strict verifiers, such as Python's from 3.13, want the key identifiers and the critical usages.
Result<Identity> Identity::newAuthority(const std::string& name)
{
    return makeIdentity(name + " " + sys::randomHex(4), 30 * 365,
                        {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
                         {NID_key_usage, "critical,keyCertSign,cRLSign"},
                         {NID_subject_key_identifier, "hash"}},
                        nullptr);
}

Result<Identity> Identity::issue(const std::vector<policy::Host>& hosts) const
{
    std::string names;
    for (const auto& host : hosts)
        names += (names.empty() ? "" : ",") + ((host.address() ? "IP:" : "DNS:") + host.text());
    return makeIdentity(hosts.at(0).text().substr(0, ub_common_name), 30,
                        {{NID_basic_constraints, "critical,CA:FALSE"},
                         {NID_key_usage, "critical,digitalSignature"},
                         {NID_ext_key_usage, "serverAuth"},
                         {NID_subject_alt_name, names},
                         {NID_subject_key_identifier, "hash"},
                         {NID_authority_key_identifier, "keyid:always"}},
                        this);
}

Result<Identity> Identity::fromPem(std::string_view pem)
{
    const Owned<BIO> memory(::BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())));
    pem_password_cb* const noPassword = [](char*, int, int, void*) { return -1; };
    Identity read;
    read.key.reset(::PEM_read_bio_PrivateKey(memory.get(), nullptr, noPassword, nullptr));
    read.certificate.reset(::PEM_read_bio_X509(memory.get(), nullptr, noPassword, nullptr));
    if (!read.key || !read.certificate || !::X509_check_private_key(read.certificate.get(), read.key.get()))
        return failOpenSsl("reading a key and its certificate");
    return read;
}

std::string Identity::keyPem() const
{
    return writtenBy(
        [&](BIO* out) { ::PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr); });
}

std::string Identity::certificatePem() const
{
    return writtenBy([&](BIO* out) { ::PEM_write_bio_X509(out, certificate.get()); });
}

} // namespace paddock::http
