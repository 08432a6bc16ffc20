#include "core/base/digest/sha256.h"

#include <array>
#include <cstdlib>
#include <openssl/evp.h>

namespace paddock::digest {

Sha256::Sha256() : m_context(EVP_MD_CTX_new(), &EVP_MD_CTX_free)
{
    // Fetched once, because OpenSSL 3 otherwise looks the algorithm up for every hash.
    static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
    if (!m_context || EVP_DigestInit_ex(m_context.get(), algorithm, nullptr) != 1)
        std::abort();
}

Sha256& Sha256::add(std::string_view bytes)
{
    EVP_DigestUpdate(m_context.get(), bytes.data(), bytes.size());
    return *this;
}

std::string Sha256::finish()
{
    std::array<unsigned char, 32> raw{};
    EVP_DigestFinal_ex(m_context.get(), raw.data(), nullptr);
    std::string hex;
    for (const unsigned char byte : raw) {
        hex += "0123456789abcdef"[byte >> 4];
        hex += "0123456789abcdef"[byte & 15];
    }
    return hex;
}

std::string sha256(std::string_view bytes)
{
    return Sha256().add(bytes).finish();
}

} // namespace paddock::digest
