#pragma once

#include <bitset>
#include <cstdint>
#include <string>
#include <unordered_map>

/// Which events of a block hold which words. A word is a run of letters, digits, "-" and "_", in lower case.
///
/// Stored as: the number of words (4 bytes); for each, how many pairs of bytes its events take (1 byte);
/// those pairs; the words, each ending in a line break. Fewer than 64 events are listed by their place, and
/// more as 64 pairs of bits. Numbers are little-endian. The first word is empty, and has the events whose
/// words did not all fit.
namespace paddock::database {

/// Events are indexed in blocks of this many. Block N ends with the event (N + 1) × blockEvents.
constexpr std::int64_t blockEvents = 1024;

/// By their place in the block.
using EventSet = std::bitset<blockEvents>;

class WordIndexer {
public:
    /// Events come in order.
    void add(std::size_t event, std::string_view text);
    std::string finish() const;

private:
    using Places = std::u16string;
    static constexpr std::size_t largestVocabulary = 128 << 10;

    std::unordered_map<std::string, Places> m_words;
    Places m_unlisted;
    std::size_t m_vocabulary = 0;
};

/// The events that may hold `text` anywhere, whatever its case. It errs only towards "yes", and an index that
/// is missing or cut short rules nothing out.
EventSet eventsThatMayHold(std::string_view index, std::string_view text);

} // namespace paddock::database
