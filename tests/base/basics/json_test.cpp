#include "core/base/text/json.h"
#include "core/base/text/shape.h"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

namespace paddock::text {
namespace {

TEST(Messages, WithBulkDataReadTheSameToAnyParser)
{
    const std::string bulk(2000, 'A');
    for (const std::string& data : {bulk, bulk + '"', bulk + '\\', bulk + '\n', bulk + "é", std::string("A")})
        for (Json message :
             {Json::object(), Json{{"id", 1}, {"params", {{"a", "é\n"}, {"z", {{"data", 2}}}}}},
              Json{{"method", "m"}, {"params", {{"stream", "out"}}}}}) {
            message["params"]["data"] = data;
            const std::string text = encodeJson(message);
            EXPECT_EQ(Json::parse(text), message);
            EXPECT_EQ(decodeJson(text).value(), message);
        }
}

TEST(Messages, ThatOnlyBeginLikeBulkDataAreParsedInFull)
{
    const std::string start = R"({"params":{"data":")" + std::string(2000, 'A');
    for (const char* rest : {R"(","data":""}})", R"(","d\u0061ta":1}})", R"("},"params":[]})", R"(\""}})"})
        EXPECT_EQ(decodeJson(start + rest).value(), Json::parse(start + rest)) << rest;
    for (const char* rest : {"", R"("})", R"("}}})", "\n\"}}"})
        EXPECT_FALSE(decodeJson(start + rest)) << rest;
}

TEST(Messages, AreMeasuredBeforeTheyAreParsed)
{
    const auto nested = [](std::size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); };
    EXPECT_TRUE(decodeJson(nested(64)));
    EXPECT_EQ(decodeJson(nested(65)).error().message(), "the message is nested more than 64 deep");
    // Brackets count only outside strings, however those end.
    EXPECT_TRUE(decodeJson(R"(["\")" + nested(65) + R"("])"));
    EXPECT_FALSE(checkJsonShape(R"(["\\",)" + nested(65) + "]"));

    const std::string wide = Json(std::vector<int>(1000)).dump();
    EXPECT_TRUE(checkJsonShape(wide, 64 << 10));
    EXPECT_EQ(checkJsonShape(wide, 16 << 10).error().code(), Error::Code::Limit);
    EXPECT_TRUE(checkJsonShape(Json(wide).dump(), 16 << 10));
}

} // namespace
} // namespace paddock::text
