#include "core/base/text/bytes.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <fmt/core.h>

namespace paddock::text {
namespace {

constexpr char32_t rawByteBase = 0xEF00;
constexpr std::string_view base64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

constexpr auto base64Values = [] {
    std::array<int, 256> values{};
    values.fill(-1);
    for (int at = 0; at < 64; ++at)
        values[static_cast<unsigned char>(base64Digits[at])] = at;
    return values;
}();

bool standsForByte(char32_t value)
{
    return value >= rawByteBase + 0x80 && value <= rawByteBase + 0xFF;
}

} // namespace

CodePoint decodeUtf8(std::string_view bytes)
{
    if (bytes.empty())
        return {0, 0};
    const auto first = static_cast<unsigned char>(bytes[0]);
    if (first < 0x80)
        return {first, 1};
    const std::size_t length = first >= 0xF0 ? 4 : first >= 0xE0 ? 3 : 2;
    if (first < 0xC2 || first > 0xF4 || bytes.size() < length)
        return {0, 0};
    char32_t value = first & (0x7F >> length);
    for (std::size_t at = 1; at < length; ++at) {
        if ((bytes[at] & 0xC0) != 0x80)
            return {0, 0};
        value = value << 6 | (bytes[at] & 0x3F);
    }
    constexpr std::array<char32_t, 5> smallest{0, 0, 0x80, 0x800, 0x10000};
    if (value < smallest[length] || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF))
        return {0, 0};
    return {value, length};
}

void appendUtf8(std::string& out, char32_t value)
{
    const int tail = value < 0x80 ? 0 : value < 0x800 ? 1 : value < 0x10000 ? 2 : 3;
    constexpr std::array<unsigned, 4> lead{0x00, 0xC0, 0xE0, 0xF0};
    out += static_cast<char>(lead[tail] | value >> (6 * tail));
    for (int at = tail - 1; at >= 0; --at)
        out += static_cast<char>(0x80 | (value >> (6 * at) & 0x3F));
}

std::string toWire(std::string_view bytes)
{
    std::string out;
    out.reserve(bytes.size());
    while (!bytes.empty()) {
        const auto [value, length] = decodeUtf8(bytes);
        const bool keep = length > 0 && !standsForByte(value);
        if (keep)
            out.append(bytes.substr(0, length));
        else
            appendUtf8(out, rawByteBase + static_cast<unsigned char>(bytes[0]));
        bytes.remove_prefix(keep ? length : 1);
    }
    return out;
}

std::string fromWire(std::string_view text)
{
    std::string out;
    out.reserve(text.size());
    while (!text.empty()) {
        const auto [value, length] = decodeUtf8(text);
        const std::size_t taken = std::max<std::size_t>(length, 1);
        if (standsForByte(value))
            out += static_cast<char>(value - rawByteBase);
        else
            out.append(text.substr(0, taken));
        text.remove_prefix(taken);
    }
    return out;
}

std::string toBase64(std::string_view bytes)
{
    std::string out((bytes.size() + 2) / 3 * 4, '=');
    char* next = out.data();
    for (; bytes.size() >= 3; bytes.remove_prefix(3)) {
        const auto byte = [&](int at) -> std::uint32_t { return static_cast<unsigned char>(bytes[at]); };
        const std::uint32_t group = byte(0) << 16 | byte(1) << 8 | byte(2);
        for (const int shift : {18, 12, 6, 0})
            *next++ = base64Digits[group >> shift & 63];
    }
    std::uint32_t pending = 0;
    int bits = 0;
    for (const unsigned char byte : bytes) {
        pending = pending << 8 | byte;
        for (bits += 8; bits >= 6; bits -= 6)
            *next++ = base64Digits[pending >> (bits - 6) & 63];
    }
    if (bits > 0)
        *next = base64Digits[pending << (6 - bits) & 63];
    return out;
}

std::optional<std::string> fromBase64(std::string_view text)
{
    for (int padding = 0; padding < 2 && text.ends_with('='); ++padding)
        text.remove_suffix(1);
    if (text.size() % 4 == 1)
        return std::nullopt;
    std::string out(text.size() * 3 / 4, '\0');
    char* next = out.data();
    for (; text.size() >= 4; text.remove_prefix(4)) {
        const auto value = [&](int at) { return base64Values[static_cast<unsigned char>(text[at])]; };
        // A byte that is no digit has the value -1, which makes the group negative.
        const int group = value(0) << 18 | value(1) << 12 | value(2) << 6 | value(3);
        if (group < 0)
            return std::nullopt;
        for (const int shift : {16, 8, 0})
            *next++ = static_cast<char>(group >> shift);
    }
    std::uint32_t pending = 0;
    int bits = 0;
    for (const unsigned char digit : text) {
        const int value = base64Values[digit];
        if (value < 0)
            return std::nullopt;
        pending = pending << 6 | value;
        bits += 6;
        if (bits >= 8) {
            bits -= 8;
            *next++ = static_cast<char>(pending >> bits);
        }
    }
    return out;
}

bool isHiddenCharacter(char32_t value)
{
    constexpr std::array<std::pair<char32_t, char32_t>, 15> hidden{{{0x00, 0x1F},
                                                                    {0x7F, 0x9F},
                                                                    {0xAD, 0xAD},
                                                                    {0x34F, 0x34F},
                                                                    {0x61C, 0x61C},
                                                                    {0x115F, 0x1160},
                                                                    {0x180B, 0x180F},
                                                                    {0x200B, 0x200F},
                                                                    {0x2028, 0x202E},
                                                                    {0x2060, 0x206F},
                                                                    {0x3164, 0x3164},
                                                                    {0xFEFF, 0xFEFF},
                                                                    {0xFFA0, 0xFFA0},
                                                                    {0xFFF9, 0xFFFB},
                                                                    {0xE0000, 0xE0FFF}}};
    if (value >= 0x20 && value < 0x7F)
        return false;
    return std::ranges::any_of(hidden,
                               [&](auto range) { return value >= range.first && value <= range.second; });
}

std::string visible(std::string_view bytes)
{
    std::string out;
    while (!bytes.empty()) {
        const auto [value, length] = decodeUtf8(bytes);
        if (length > 0 && !isHiddenCharacter(value))
            out.append(bytes.substr(0, length));
        else if (value == '\n')
            out += "\\n";
        else if (value == '\r')
            out += "\\r";
        else if (value == '\t')
            out += "\\t";
        else if (length <= 1)
            out += fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes[0]));
        else if (value <= 0xFFFF)
            out += fmt::format("\\u{:04x}", static_cast<std::uint32_t>(value));
        else
            out += fmt::format("\\U{:08x}", static_cast<std::uint32_t>(value));
        bytes.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return out;
}

} // namespace paddock::text
