#include "core/record/database/word_index.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <optional>

namespace paddock::database {
namespace {

constexpr std::size_t pairsOfBits = blockEvents / 16;

void forEachWord(std::string_view text, auto visit)
{
    std::string word;
    for (const unsigned char byte : text) {
        const unsigned folded = byte | 0x20U;
        if (folded >= 'a' && folded <= 'z') {
            word += static_cast<char>(folded);
        } else if ((byte >= '0' && byte <= '9') || byte == '-' || byte == '_' || byte >= 0x80) {
            word += static_cast<char>(byte);
        } else if (!word.empty()) {
            visit(word);
            word.clear();
        }
    }
    if (!word.empty())
        visit(word);
}

void appendNumber(std::string& out, std::size_t number, int bytes)
{
    for (int at = 0; at < bytes; ++at)
        out += static_cast<char>(number >> 8 * at);
}

std::size_t numberIn(std::string_view bytes)
{
    std::size_t number = 0;
    for (std::size_t at = 0; at < bytes.size(); ++at)
        number |= std::size_t{static_cast<unsigned char>(bytes[at])} << 8 * at;
    return number;
}

void appendPlaces(std::string& out, const std::u16string& places)
{
    if (places.size() < pairsOfBits) {
        for (const char16_t place : places)
            appendNumber(out, place, 2);
        return;
    }
    std::string bits(2 * pairsOfBits, '\0');
    for (const char16_t place : places)
        bits[place / 8] = static_cast<char>(bits[place / 8] | 1 << place % 8);
    out += bits;
}

struct StoredWords {
    std::string_view sizes;
    std::string_view places;
    std::string_view words;

    static std::optional<StoredWords> parse(std::string_view index)
    {
        const std::size_t count = numberIn(index.substr(0, 4));
        if (count == 0 || index.size() < 4 + count)
            return std::nullopt;
        const auto sizes = index.substr(4, count);
        const auto rest = index.substr(4 + count);
        const std::size_t placeBytes = bytesOf(sizes);
        if (placeBytes >= rest.size() || !rest.ends_with('\n') || linesIn(rest.substr(placeBytes)) != count)
            return std::nullopt;
        return StoredWords{sizes, rest.substr(0, placeBytes), rest.substr(placeBytes)};
    }

    static std::size_t bytesOf(std::string_view sizes)
    {
        return 2 * std::accumulate(sizes.begin(), sizes.end(), std::size_t{0},
                                   [](std::size_t sum, unsigned char size) { return sum + size; });
    }

    static std::size_t linesIn(std::string_view text) { return std::ranges::count(text, '\n'); }

    static void addPlaces(EventSet& events, std::string_view places)
    {
        if (places.size() != 2 * pairsOfBits) {
            for (std::size_t at = 0; at < places.size(); at += 2)
                events.set(numberIn(places.substr(at, 2)) % blockEvents);
            return;
        }
        for (std::size_t at = 0; at < places.size(); at += 8)
            events |= EventSet(numberIn(places.substr(at, 8))) << 8 * at;
    }

    /// The events with a word that holds `part`.
    EventSet holding(const std::string& part) const
    {
        EventSet events;
        StoredWords rest = *this;
        // The first word is empty, and its events may hold anything.
        for (std::size_t skipped = 0, hit = 0;; skipped = linesIn(rest.words.substr(0, hit))) {
            rest.places.remove_prefix(bytesOf(rest.sizes.substr(0, skipped)));
            const std::size_t taken = bytesOf(rest.sizes.substr(skipped, 1));
            addPlaces(events, rest.places.substr(0, taken));
            rest.places.remove_prefix(taken);
            rest.sizes.remove_prefix(skipped + 1);
            rest.words.remove_prefix(rest.words.find('\n', hit) + 1);
            const void* found = ::memmem(rest.words.data(), rest.words.size(), part.data(), part.size());
            if (!found)
                return events;
            hit = static_cast<const char*>(found) - rest.words.data();
        }
    }
};

} // namespace

void WordIndexer::add(std::size_t event, std::string_view text)
{
    const auto place = static_cast<char16_t>(event);
    forEachWord(text, [&](const std::string& word) {
        auto known = m_words.find(word);
        if (known == m_words.end() && m_vocabulary + word.size() <= largestVocabulary) {
            m_vocabulary += word.size();
            known = m_words.try_emplace(word).first;
        }
        Places& places = known == m_words.end() ? m_unlisted : known->second;
        if (!places.ends_with(place))
            places += place;
    });
}

std::string WordIndexer::finish() const
{
    std::string sizes;
    std::string places;
    std::string words;
    const auto write = [&](const std::string& word, const Places& list) {
        appendNumber(sizes, std::min(list.size(), pairsOfBits), 1);
        appendPlaces(places, list);
        words.append(word).push_back('\n');
    };
    appendNumber(sizes, m_words.size() + 1, 4);
    write({}, m_unlisted);
    for (const auto& [word, list] : m_words)
        write(word, list);
    return sizes + places + words;
}

EventSet eventsThatMayHold(std::string_view index, std::string_view text)
{
    EventSet events = ~EventSet();
    if (const auto stored = StoredWords::parse(index))
        forEachWord(text, [&](const std::string& part) {
            if (events.any())
                events &= stored->holding(part);
        });
    return events;
}

} // namespace paddock::database
