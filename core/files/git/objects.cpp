#include "core/files/git/objects.h"

#include "core/base/sys/files.h"

#include <array>
#include <openssl/evp.h>
#include <unistd.h>

namespace paddock::git {

std::string hexOf(std::string_view bytes)
{
    constexpr std::string_view digits = "0123456789abcdef";
    std::string hex;
    for (const unsigned char byte : bytes)
        hex.append({digits[byte >> 4], digits[byte & 15]});
    return hex;
}

std::string blobId(std::string_view content, std::size_t digits)
{
    const auto object = ("blob " + std::to_string(content.size()) + '\0').append(content);
    std::array<unsigned char, EVP_MAX_MD_SIZE> id{};
    ::EVP_Digest(object.data(), object.size(), id.data(), nullptr,
                 digits == 40 ? ::EVP_sha1() : ::EVP_sha256(), nullptr);
    return hexOf({reinterpret_cast<const char*>(id.data()), digits / 2});
}

// Version 2 has eight bytes of header, 256 counts of which the last is the total, and then the sorted ids.
Result<bool> packHolds(const std::string& indexFile, std::string_view id)
{
    constexpr std::uint64_t idsAt = 8 + (256 * 4);
    const auto file = TRY(sys::openAt(AT_FDCWD, indexFile, O_RDONLY | O_NONBLOCK));
    const auto hexAt = [&](std::uint64_t offset, std::size_t size) -> Result<std::string> {
        std::string bytes(size, '\0');
        TRY(check(static_cast<int>(::pread(file.get(), bytes.data(), size, static_cast<off_t>(offset))),
                  "reading", indexFile));
        return hexOf(bytes);
    };
    std::uint64_t low = 0;
    std::uint64_t high = std::stoull(TRY(hexAt(idsAt - 4, 4)), nullptr, 16);
    while (low < high) {
        const auto middle = (low + high) / 2;
        const auto there = TRY(hexAt(idsAt + (middle * (id.size() / 2)), id.size() / 2));
        if (there == id)
            return true;
        if (there < id)
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}

} // namespace paddock::git
