#include "core/network/gate/first_bytes.h"

#include "core/base/text/words.h"

#include <algorithm>
#include <optional>

namespace paddock::gate {
namespace {

using FirstBytesKind = FirstBytes::Kind;

/// Takes `skipped` bytes, a length of `width` bytes, and as many as that says, which it returns.
std::optional<std::string_view> takeCounted(std::string_view& bytes, std::size_t skipped, std::size_t width)
{
    if (bytes.size() < skipped + width)
        return std::nullopt;
    std::size_t length = 0;
    for (const char byte : bytes.substr(skipped, width))
        length = length << 8 | static_cast<unsigned char>(byte);
    if (bytes.size() - skipped - width < length)
        return std::nullopt;
    const auto counted = bytes.substr(skipped + width, length);
    bytes.remove_prefix(skipped + width + length);
    return counted;
}

FirstBytes readClientHello(std::string_view hello)
{
    constexpr std::size_t versionAndRandom = 34;
    // The session's id, the ciphers and the ways to compress.
    if (!takeCounted(hello, versionAndRandom, 1) || !takeCounted(hello, 0, 2) || !takeCounted(hello, 0, 1))
        return {FirstBytesKind::Malformed};
    FirstBytes firstBytes{FirstBytesKind::Tls};
    for (auto extensions = takeCounted(hello, 0, 2).value_or(""); !extensions.empty();) {
        const bool isServerName = extensions.starts_with(std::string_view("\0\0", 2));
        auto extension = takeCounted(extensions, 2, 2);
        if (!extension)
            return {FirstBytesKind::Malformed};
        if (!isServerName)
            continue;
        const auto name = takeCounted(*extension, 3, 2);
        if (!name || !extension->empty() || !firstBytes.name.empty())
            return {FirstBytesKind::Malformed};
        firstBytes.name = *name;
    }
    return firstBytes;
}

// A hello may be spread over several records.
FirstBytes readTlsFirstBytes(std::string_view bytes)
{
    std::string handshake;
    while (bytes.starts_with('\x16')) {
        const auto record = takeCounted(bytes, 3, 2);
        if (!record)
            return {FirstBytesKind::Incomplete};
        handshake += *record;
        std::string_view message = handshake;
        if (const auto hello = takeCounted(message, 1, 3))
            return readClientHello(*hello);
    }
    return {bytes.empty() ? FirstBytesKind::Incomplete : FirstBytesKind::Malformed};
}

// Not http::Reader, which refuses whatever is irregular. These bytes are relayed as they are, so the name has
// to be found in any request that a lenient server would take, such as one with bare line feeds.
FirstBytes readHttpFirstBytes(std::string_view bytes)
{
    for (bool isFirst = true; bytes.contains('\n'); isFirst = false) {
        const std::string line = text::lowerAscii(text::trim(bytes.substr(0, bytes.find('\n'))));
        bytes.remove_prefix(bytes.find('\n') + 1);
        if (isFirst && !line.contains(" http/1."))
            return {FirstBytesKind::Other};
        if (line.empty())
            return {FirstBytesKind::Http};
        if (line.starts_with("host:"))
            return {FirstBytesKind::Http, std::string(text::trim(line.substr(5, line.find(':', 5) - 5)))};
    }
    return {FirstBytesKind::Incomplete};
}

/// Servers differ in what they skip before a request line, and in what they split it at.
constexpr std::string_view blanksToSomeServer = " \t\r\n\v\f\x1c\x1d\x1e\x1f\x85\xa0";

Protocol readRequestLine(std::string_view bytes)
{
    bytes.remove_prefix(std::min(bytes.find_first_not_of(blanksToSomeServer), bytes.size()));
    const auto method = bytes.substr(0, bytes.find_first_of(blanksToSomeServer));
    if (std::ranges::any_of(method, [](unsigned char byte) { return byte < ' ' || byte > '~'; }))
        return Protocol::Other;
    const bool isWord = !method.empty() && std::isalpha(static_cast<unsigned char>(method.front())) != 0;
    // git's own protocol begins with a length, and ends its line with a NUL.
    const auto end = std::min(bytes.find('\n'), isWord ? std::string_view::npos : bytes.find('\0'));
    auto rest = bytes.substr(0, end).substr(method.size());
    rest.remove_prefix(std::min(rest.find_first_not_of(blanksToSomeServer), rest.size()));
    // HTTP/0.9 names no version.
    if (text::lowerAscii(rest).contains("http/") ||
        (isWord && (rest.starts_with('/') || rest.substr(0, rest.find(' ')).contains("://"))))
        return Protocol::Web;
    return end == std::string_view::npos ? Protocol::Unknown : Protocol::Other;
}

} // namespace

Protocol protocolOf(std::string_view bytes)
{
    // A record of any kind may come before the hello, and a hello may have SSL 2's form.
    const auto byteAt = [&](std::size_t at) { return static_cast<unsigned char>(bytes[at]); };
    const bool mayBeRecord = !bytes.empty() && byteAt(0) >= 0x14 && byteAt(0) <= 0x18;
    const bool mayBeOldHello = !bytes.empty() && byteAt(0) >= 0x80;
    if ((mayBeRecord && bytes.size() < 2) || (mayBeOldHello && bytes.size() < 4))
        return Protocol::Unknown;
    if ((mayBeRecord && byteAt(1) == 3) || (mayBeOldHello && byteAt(2) == 1 && byteAt(3) == 3))
        return Protocol::Web;
    return readRequestLine(bytes);
}

FirstBytes readFirstBytes(std::string_view bytes, bool mayBeHttp)
{
    const auto couldBegin = [&](std::string_view start) {
        return bytes.starts_with(start.substr(0, bytes.size()));
    };
    if (couldBegin("\x16\x03"))
        return readTlsFirstBytes(bytes);
    for (const char* start : {"GET /", "HEAD /", "POST /", "PUT /", "PATCH /", "DELETE /", "OPTIONS /"})
        if (mayBeHttp && couldBegin(start))
            return readHttpFirstBytes(bytes);
    return {FirstBytesKind::Other};
}

} // namespace paddock::gate
