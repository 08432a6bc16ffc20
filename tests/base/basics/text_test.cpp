#include "core/base/digest/sha256.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "tests/support/world/expect.h"

#include <random>

namespace paddock::test {
using namespace std::chrono_literals;

TEST(Bytes, AnyBytesSurviveTheWireAndBase64)
{
    std::mt19937 random(1);
    const std::vector<std::string> pieces{"a",  "\xff",    "\xc3",    "é", "\uef80", "\xed\xa0\x80",
                                          "😀", {"\0", 1}, "\xee\xbe"};
    for (int round = 0; round < 2000; ++round) {
        std::string bytes;
        for (auto left = random() % 8; left > 0; --left)
            bytes += pieces[random() % pieces.size()];
        const std::string wire = text::toWire(bytes);
        for (std::string_view rest = wire; !rest.empty(); rest.remove_prefix(text::decodeUtf8(rest).length))
            ASSERT_GT(text::decodeUtf8(rest).length, 0U) << text::visible(bytes);
        ASSERT_EQ(text::fromWire(wire), bytes);
        ASSERT_EQ(text::fromBase64(text::toBase64(bytes)), bytes);
    }
}

TEST(Bytes, MatchKnownEncodings)
{
    EXPECT_EQ(text::toWire("café"), "café");
    EXPECT_EQ(text::toBase64("fooba"), "Zm9vYmE=");
    EXPECT_EQ(text::fromBase64("Zm9v!"), std::nullopt);
    EXPECT_EQ(digest::sha256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(Bytes, HiddenCharactersAreSpelledOut)
{
    std::string bytes = "é\x1b[2J\n\xff";
    text::appendUtf8(bytes, 0x202E);
    EXPECT_EQ(text::visible(bytes), "é\\x1b[2J\\n\\xff\\u202e");
    EXPECT_EQ(text::showCommand({"sh", "-c", "echo 'a'", ""}), "sh -c 'echo '\\''a'\\''' ''");
}

TEST(Words, DurationsAndSizesAreReadAsPeopleWriteThem)
{
    EXPECT_EQ(must(text::parseDuration("1h 30m")), 90min);
    EXPECT_EQ(must(text::parseDuration("0.5")), 500ms);
    EXPECT_EQ(must(text::parseSize(" 1.5 GiB")), 3ULL << 29);
    for (const char* bad : {"", "soon", "-1s", "0", "1e9s", "5 5", "nan"})
        EXPECT_EQ(errorOf(text::parseDuration(bad)).code(), Error::Code::Invalid) << bad;
    for (const char* bad : {"", "2X", "1,5G", "1G1M"})
        EXPECT_EQ(errorOf(text::parseSize(bad)).code(), Error::Code::Invalid) << bad;
    EXPECT_EQ(text::showSize(4ULL << 30), "4 GB");
    EXPECT_EQ(text::timestamp(86400123), "1970-01-02T00:00:00.123Z");
}

} // namespace paddock::test
