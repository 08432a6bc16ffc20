#pragma once

#include "core/base/text/words.h"

/// Cutting an agent's texts, which must be masked first: a part of a secret would not be recognised.
namespace paddock::turns {

constexpr std::size_t longestTurnText = 100'000;
constexpr std::size_t longestLastWords = 500;

/// At most `limit` bytes, and no part of a character.
inline std::string startOf(std::string_view words, std::size_t limit)
{
    while (limit > 0 && limit < words.size() && (static_cast<unsigned char>(words[limit]) & 0xC0) == 0x80)
        --limit;
    return std::string(words.substr(0, limit));
}

/// The first line, cut after a word if it is long.
inline std::string titleFrom(std::string_view prompt)
{
    constexpr std::size_t longest = 80;
    prompt = text::trim(prompt);
    const auto line = text::trim(prompt.substr(0, prompt.find_first_of("\r\n")));
    if (line.size() <= longest)
        return std::string(line);
    const auto blank = line.rfind(' ', longest);
    return startOf(line, blank != std::string_view::npos && blank > longest / 2 ? blank : longest) + "…";
}

} // namespace paddock::turns
