#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace paddock::secret_scan {

using WordList = std::initializer_list<std::string_view>;

inline bool isOneOf(std::string_view word, WordList words)
{
    return std::ranges::find(words, word) != words.end();
}

inline bool startsWithOneOf(std::string_view word, WordList starts)
{
    return std::ranges::any_of(starts, [&](auto start) { return word.starts_with(start); });
}

inline bool endsWithOneOf(std::string_view word, WordList endings)
{
    return std::ranges::any_of(endings, [&](auto ending) { return word.ends_with(ending); });
}

inline bool holdsOneOf(std::string_view word, WordList parts)
{
    return std::ranges::any_of(parts, [&](auto part) { return word.contains(part); });
}

inline bool sharesWord(const std::vector<std::string>& words, WordList wanted)
{
    return std::ranges::any_of(words, [&](const auto& word) { return isOneOf(word, wanted); });
}

inline bool isCapital(char letter)
{
    return letter >= 'A' && letter <= 'Z';
}

inline bool isSmall(char letter)
{
    return letter >= 'a' && letter <= 'z';
}

inline bool isDigit(char letter)
{
    return letter >= '0' && letter <= '9';
}

} // namespace paddock::secret_scan
