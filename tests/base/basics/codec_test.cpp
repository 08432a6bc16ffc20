#include "core/base/sys/codec.h"

#include <gtest/gtest.h>
#include <limits>
#include <map>
#include <random>
#include <vector>

// The codec cannot count the members of a struct in an unnamed namespace.
namespace paddock::test::coded {

struct Leaf {
    bool flag = false;
    Error::Code code{};
    std::int16_t small = 0;
    double real = 0;
    std::chrono::milliseconds time{};
    std::string text;

    bool operator==(const Leaf&) const = default;
};

struct Branch {
    std::optional<Leaf> maybe;
    std::vector<std::variant<std::uint64_t, Leaf, std::string>> list;
    std::map<std::string, std::uint32_t> table;

    bool operator==(const Branch&) const = default;
};

namespace {

Branch randomBranch(std::mt19937_64& random)
{
    const auto text = [&] {
        std::string bytes(random() % 9, '\0');
        for (char& byte : bytes)
            byte = static_cast<char>(random());
        return bytes;
    };
    const auto leaf = [&] {
        return Leaf{random() % 2 == 0,
                    static_cast<Error::Code>(random() % namesOf(Error::Code{}).size()),
                    static_cast<std::int16_t>(random()),
                    static_cast<double>(random()) / 7,
                    std::chrono::milliseconds(static_cast<std::int64_t>(random())),
                    text()};
    };
    Branch branch;
    if (random() % 2 == 0)
        branch.maybe = leaf();
    for (auto count = random() % 3; count > 0; --count) {
        branch.list.insert(branch.list.end(), {std::uint64_t{random()}, leaf(), text()});
        branch.table.emplace(text(), static_cast<std::uint32_t>(random()));
    }
    return branch;
}

} // namespace

TEST(MessageCodec, GivesBackExactlyWhatWasEncoded)
{
    std::mt19937_64 random(1);
    for (int round = 0; round < 200; ++round) {
        const Branch branch = randomBranch(random);
        const std::string bytes = codec::encode(branch);
        ASSERT_TRUE(codec::decode<Branch>(bytes).value() == branch) << round;
        ASSERT_FALSE(codec::decode<Branch>(bytes + '\0')) << round;
        for (std::size_t cut = 0; cut < bytes.size(); ++cut)
            ASSERT_FALSE(codec::decode<Branch>(bytes.substr(0, cut))) << round << ", cut at " << cut;
    }
}

TEST(MessageCodec, CarriesResults)
{
    using Number = Result<std::int32_t>;
    EXPECT_EQ(codec::decode<Number>(codec::encode(Number(-7))).value().value(), -7);
    const Error error =
        codec::decode<Number>(codec::encode(Number(fail(Error(Error::Code::Limit, "full", 28)))))
            .value()
            .error();
    EXPECT_EQ(std::tuple(error.code(), error.message(), error.errnum()),
              std::tuple(Error::Code::Limit, "full", 28));
}

TEST(MessageCodec, RefusesValuesThatTheTypeCannotHave)
{
    using Either = std::variant<bool, char>;
    EXPECT_TRUE(codec::decode<bool>("\1"));
    EXPECT_FALSE(codec::decode<bool>("\2"));
    EXPECT_TRUE(codec::decode<Either>("\1x"));
    EXPECT_FALSE(codec::decode<Either>("\2x"));
    const auto codes = static_cast<int>(namesOf(Error::Code{}).size());
    EXPECT_TRUE(codec::decode<Error::Code>(codec::encode(codes - 1)));
    EXPECT_FALSE(codec::decode<Error::Code>(codec::encode(codes)));
    EXPECT_FALSE(codec::decode<Error::Code>(codec::encode(-1)));
    EXPECT_TRUE(codec::decode<double>(codec::encode(1.5)));
    EXPECT_FALSE(codec::decode<double>(codec::encode(std::numeric_limits<double>::quiet_NaN())));
    EXPECT_TRUE(codec::decode<std::vector<std::string>>(codec::encode(0U)));
    EXPECT_FALSE(codec::decode<std::vector<std::string>>(codec::encode(~0U)));
    const std::string withNul = codec::encode(std::string("a\0b", 3));
    EXPECT_TRUE(codec::decode<std::string>(withNul));
    EXPECT_FALSE(codec::decode<std::string>(withNul, codec::Nul::Refused));
}

} // namespace paddock::test::coded
