#include "core/network/secrets/certificates.h"

#include "core/base/text/bytes.h"

#include <algorithm>
#include <array>
#include <openssl/sha.h>

namespace paddock::secrets {
namespace {

constexpr std::string_view pemOpening = "-----BEGIN CERTIFICATE-----";
constexpr std::string_view pemClosing = "-----END CERTIFICATE-----";
constexpr std::size_t pemLine = 64;

void appendBigEndian(std::string& out, std::uint64_t number, int bytes)
{
    while (bytes-- > 0)
        out += static_cast<char>(number >> (8 * bytes));
}

void appendCounted(std::string& out, std::string_view bytes, int countBytes)
{
    appendBigEndian(out, bytes.size(), countBytes);
    out += bytes;
}

} // namespace

Certificates certificatesIn(std::string_view pem)
{
    Certificates found;
    for (std::size_t at = 0; (at = pem.find(pemOpening, at)) != std::string_view::npos;) {
        at += pemOpening.size();
        const auto end = std::min(pem.find("-----", at), pem.size());
        if (!pem.substr(end).starts_with(pemClosing))
            continue;
        std::string encoded(pem.substr(at, end - at));
        std::erase_if(encoded, [](char letter) { return std::string_view(" \t\r\n").contains(letter); });
        if (auto der = text::fromBase64(encoded); der && !der->empty())
            found.push_back(std::move(*der));
    }
    return found;
}

std::string asPem(const Certificates& certificates)
{
    std::string pem;
    for (const auto& der : certificates) {
        const std::string encoded = text::toBase64(der);
        pem.append(pemOpening).append("\n");
        for (std::size_t at = 0; at < encoded.size(); at += pemLine)
            pem.append(encoded, at, pemLine).append("\n");
        pem.append(pemClosing).append("\n");
    }
    return pem;
}

std::string asJavaKeyStore(const Certificates& certificates)
{
    constexpr std::uint32_t magic = 0xFEEDFEED;
    constexpr int version = 2;
    constexpr int trustedCertificate = 2;
    std::string store;
    appendBigEndian(store, magic, 4);
    appendBigEndian(store, version, 4);
    appendBigEndian(store, certificates.size(), 4);
    for (std::size_t number = 0; number < certificates.size(); ++number) {
        appendBigEndian(store, trustedCertificate, 4);
        appendCounted(store, "root-" + std::to_string(number), 2);
        appendBigEndian(store, 0, 8); // When it was added.
        appendCounted(store, "X.509", 2);
        appendCounted(store, certificates[number], 4);
    }

    // The format's checksum covers the password in UTF-16 and a fixed phrase.
    std::string checked;
    for (const char letter : std::string_view("changeit"))
        appendBigEndian(checked, static_cast<unsigned char>(letter), 2);
    checked += "Mighty Aphrodite" + store;
    std::array<unsigned char, SHA_DIGEST_LENGTH> checksum{};
    ::SHA1(reinterpret_cast<const unsigned char*>(checked.data()), checked.size(), checksum.data());
    return store.append(checksum.begin(), checksum.end());
}

} // namespace paddock::secrets
