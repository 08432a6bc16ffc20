#include "core/api/types/codec.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace paddock::api {
namespace {

enum class Colour { Red, DarkBlue };
constexpr auto namesOf(Colour)
{
    return std::array{"red", "dark-blue"};
}

struct Part {
    std::string path;
    int size = 5;

    void fields(auto& visit)
    {
        visit("path", path, required);
        visit("size", size, Range{1, 10});
    }
};

struct Sample {
    std::string name;
    bool backup = true;
    Colour colour = Colour::Red;
    std::string note;
    std::vector<Part> parts;
    std::optional<int> count;
    std::map<std::string, std::string> env;
    Time when;
    Bytes data;
    std::optional<bool> extra;

    void fields(auto& visit)
    {
        visit("name", name, required);
        visit("backup", backup);
        visit("colour", colour);
        visit("note", note, nullIfEmpty);
        visit("parts", parts);
        visit("count", count);
        visit("env", env);
        visit("when", when, nullIfEmpty);
        visit("data", data, omitIfEmpty);
        visit("extra", extra, omitIfEmpty);
    }
};

std::string refusalOf(const char* params)
{
    const auto read = decode<Sample>(Json::parse(params), Flow::ToDaemon);
    EXPECT_TRUE(read || read.error().code() == Error::Code::Invalid);
    return read ? "taken" : read.error().message();
}

TEST(Codec, AReplyHasEveryFieldAndComesBackTheSame)
{
    EXPECT_EQ(encode(Sample{}), Json::parse(R"({"name": "", "backup": true, "colour": "red", "note": null,
                                               "parts": [], "count": null, "env": {}, "when": null})"));
    const auto full = Json::parse(R"({"name": "a", "backup": false, "colour": "dark-blue", "note": "n",
        "parts": [{"path": "p", "size": 2}], "count": 0, "env": {"A": "1"}, "when": "2030-01-31T12:00:00.045Z",
        "data": "AP8=", "extra": false})");
    const auto read = decode<Sample>(full).value();
    EXPECT_EQ(read.colour, Colour::DarkBlue);
    EXPECT_EQ(read.when.ms, 1896091200045);
    EXPECT_EQ(read.data.data, std::string("\0\xff", 2));
    EXPECT_EQ(encode(read), full);
}

TEST(Codec, ACallSendsOnlyWhatIsRequiredOrChanged)
{
    EXPECT_EQ(encode(Sample{}, Flow::ToDaemon), Json::parse(R"({"name": ""})"));
    EXPECT_EQ(encode(Sample{.name = "a", .backup = false, .parts = {{"p"}}, .count = 0}, Flow::ToDaemon),
              Json::parse(R"({"name": "a", "backup": false, "parts": [{"path": "p"}], "count": 0})"));
}

TEST(Codec, TheDaemonNamesTheParameterThatIsWrong)
{
    EXPECT_EQ(refusalOf(R"({"name": "a", "backup": null, "parts": [{"path": "p", "size": 10.0}]})"), "taken");
    EXPECT_EQ(refusalOf("{}"), "the parameter name is missing; it is a string without NUL");
    EXPECT_EQ(refusalOf(R"({"name": "a\u0000"})"), "the parameter name must be a string without NUL");
    EXPECT_EQ(refusalOf(R"({"name": "a", "colour": "pink"})"),
              "the parameter colour must be one of: red, dark-blue");
    EXPECT_EQ(refusalOf(R"({"name": "a", "parts": [{"path": "p", "size": 11}]})"),
              "the parameter parts[].size must be a whole number from 1 to 10");
    EXPECT_EQ(refusalOf(R"({"name": "a", "parts": [1]})"), "the parameter parts must be a list of objects");
    EXPECT_EQ(refusalOf(R"({"name": "a", "env": {"A": 1}})"),
              "the parameter env must be an object of strings without NUL");
    EXPECT_EQ(refusalOf(R"({"name": "a", "data": "*"})"), "the parameter data must be base64");
    for (const char* count : {"1.5", "1e300", "4294967296", "\"1\""})
        EXPECT_THAT(refusalOf((std::string(R"({"name": "a", "count": )") + count + "}").c_str()),
                    testing::StartsWith("the parameter count must be a whole number"));
}

TEST(Codec, AClientReadsADaemonOfAnotherRelease)
{
    const auto read = decode<Sample>(Json::parse(R"({"later": 1, "colour": "pink"})")).value();
    EXPECT_TRUE(read.backup);
    EXPECT_STREQ(nameOf(read.colour), "unknown");
    EXPECT_EQ(decode<Sample>(Json::parse(R"({"name": 1})")).error().code(), Error::Code::Protocol);
}

} // namespace
} // namespace paddock::api
