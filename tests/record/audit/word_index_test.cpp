#include "core/base/text/words.h"
#include "core/record/database/word_index.h"

#include <gtest/gtest.h>
#include <random>

namespace paddock::database {
namespace {

std::string indexOfTexts(const std::vector<std::string>& texts)
{
    WordIndexer indexer;
    for (std::size_t at = 0; at < texts.size(); ++at)
        indexer.add(at, texts[at]);
    return indexer.finish();
}

TEST(WordIndex, TellsApartEventsWhoseWordsAreAllCommon)
{
    std::vector<std::string> texts;
    EventSet compiles;
    for (std::size_t at = 0; at < blockEvents; ++at) {
        compiles[at] = at % 3 == 0;
        texts.push_back((compiles[at] ? "cc -O2 src/file" : "curl site") + std::to_string(at) + ".c");
    }
    const std::string index = indexOfTexts(texts);
    EXPECT_EQ(eventsThatMayHold(index, "-o2"), compiles);
    EXPECT_EQ(eventsThatMayHold(index, "URL"), ~compiles);
    EXPECT_EQ(eventsThatMayHold(index, "rc/file999.c"), EventSet().set(999));
    EXPECT_TRUE(eventsThatMayHold(index, "absent").none());
    EXPECT_TRUE(eventsThatMayHold(index, "/").all());
}

TEST(WordIndex, NeverRulesOutAnEventThatHoldsTheText)
{
    std::mt19937 random(7);
    const auto noise = [&](std::size_t size, std::string_view bytes) {
        std::string text(size, ' ');
        for (char& byte : text)
            byte = bytes[random() % bytes.size()];
        return text;
    };
    // The longer texts have more words than the index takes.
    for (const std::size_t size : {20, 400}) {
        constexpr std::string_view bytes = "abcdeABZ019-_\xc3\xa9 /\n";
        std::vector<std::string> texts(blockEvents);
        for (auto& text : texts)
            text = noise(size, bytes);
        const std::string index = indexOfTexts(texts);
        EXPECT_LT(index.size(), 300'000U);
        for (auto& text : texts)
            text = text::lowerAscii(text);
        for (int round = 0; round < 200; ++round) {
            const std::string wanted = texts[random() % texts.size()].substr(random() % 12, 1 + random() % 8);
            const EventSet found = eventsThatMayHold(index, wanted);
            for (std::size_t at = 0; at < texts.size(); ++at)
                ASSERT_TRUE(found[at] || !texts[at].contains(wanted)) << wanted;
        }
    }
}

TEST(WordIndex, CutShortItRulesNothingOut)
{
    const std::string index = indexOfTexts({"one two", "three"});
    EXPECT_EQ(eventsThatMayHold(index, "two"), EventSet(1));
    for (std::size_t size = 0; size < index.size(); ++size)
        EXPECT_TRUE(eventsThatMayHold(index.substr(0, size), "two").all()) << size;
}

} // namespace
} // namespace paddock::database
