#pragma once

#include <optional>
#include <string>
#include <string_view>

/// Carrying arbitrary bytes through JSON, and showing them safely.
namespace paddock::text {

/// Any bytes as valid UTF-8, reversibly. Ordinary text is unchanged; a byte that is not part of
/// valid UTF-8 becomes U+EF00 plus its value, and so does each byte of a real U+EF80 to U+EFFF.
std::string toWire(std::string_view bytes);
std::string fromWire(std::string_view text);

std::string toBase64(std::string_view bytes);
std::optional<std::string> fromBase64(std::string_view text);

struct CodePoint {
    char32_t value;
    std::size_t length; ///< 0 if the bytes do not start with valid UTF-8.
};
CodePoint decodeUtf8(std::string_view bytes);
void appendUtf8(std::string& out, char32_t value);

/// Whether a character draws nothing, or changes how its neighbours are drawn: controls, bidirectional
/// marks, zero-width and tag characters.
bool isHiddenCharacter(char32_t value);

/// Untrusted bytes as one line of valid UTF-8 that is safe in a terminal or a plain-text label.
/// Hidden characters and invalid bytes are spelled out, as in "\n", "\x1b" and "\u202e".
std::string visible(std::string_view bytes);

} // namespace paddock::text
