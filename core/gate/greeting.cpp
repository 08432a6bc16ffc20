#include "core/gate/greeting.h"

#include "core/text/words.h"

#include <optional>

namespace paddock::gate {
namespace {

using GreetingKind = Greeting::Kind;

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

Greeting readClientHello(std::string_view hello)
{
    constexpr std::size_t versionAndRandom = 34;
    // The session's id, the ciphers and the ways to compress.
    if (!takeCounted(hello, versionAndRandom, 1) || !takeCounted(hello, 0, 2) || !takeCounted(hello, 0, 1))
        return {GreetingKind::Malformed};
    Greeting greeting{GreetingKind::Tls};
    for (auto extensions = takeCounted(hello, 0, 2).value_or(""); !extensions.empty();) {
        const bool isServerName = extensions.starts_with(std::string_view("\0\0", 2));
        auto extension = takeCounted(extensions, 2, 2);
        if (!extension)
            return {GreetingKind::Malformed};
        if (!isServerName)
            continue;
        const auto name = takeCounted(*extension, 3, 2);
        if (!name || !extension->empty() || !greeting.name.empty())
            return {GreetingKind::Malformed};
        greeting.name = *name;
    }
    return greeting;
}

// A hello may be spread over several records.
Greeting readTlsGreeting(std::string_view bytes)
{
    std::string handshake;
    while (bytes.starts_with('\x16')) {
        const auto record = takeCounted(bytes, 3, 2);
        if (!record)
            return {GreetingKind::Incomplete};
        handshake += *record;
        std::string_view message = handshake;
        if (const auto hello = takeCounted(message, 1, 3))
            return readClientHello(*hello);
    }
    return {bytes.empty() ? GreetingKind::Incomplete : GreetingKind::Malformed};
}

Greeting readHttpGreeting(std::string_view bytes)
{
    for (bool isFirst = true; bytes.contains('\n'); isFirst = false) {
        const std::string line = text::lowerAscii(text::trim(bytes.substr(0, bytes.find('\n'))));
        bytes.remove_prefix(bytes.find('\n') + 1);
        if (isFirst && !line.contains(" http/1."))
            return {GreetingKind::Other};
        if (line.empty())
            return {GreetingKind::Http};
        if (line.starts_with("host:"))
            return {GreetingKind::Http, std::string(text::trim(line.substr(5, line.find(':', 5) - 5)))};
    }
    return {GreetingKind::Incomplete};
}

} // namespace

Greeting readGreeting(std::string_view bytes, bool mayBeHttp)
{
    const auto couldBegin = [&](std::string_view start) {
        return bytes.starts_with(start.substr(0, bytes.size()));
    };
    if (couldBegin("\x16\x03"))
        return readTlsGreeting(bytes);
    for (const char* start : {"GET /", "HEAD /", "POST /", "PUT /", "PATCH /", "DELETE /", "OPTIONS /"})
        if (mayBeHttp && couldBegin(start))
            return readHttpGreeting(bytes);
    return {GreetingKind::Other};
}

} // namespace paddock::gate
