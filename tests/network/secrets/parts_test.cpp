#include "core/network/secrets/certificates.h"
#include "core/network/secrets/placeholder.h"
#include "core/network/secrets/sources.h"
#include "core/policy/model/merge.h"
#include "tests/support/world/expect.h"

#include <algorithm>
#include <random>

namespace paddock::test {
namespace {

using testing::HasSubstr;

TEST(SecretPolicy, AFaultNamesItsCauseAndNeverAPastedValue)
{
    const auto parse = [](const std::string& fields) {
        return policy::parseSettings("[[secrets]]\nenv = 'A'\n" + fields, policy::Layer::Global, "p.toml");
    };
    EXPECT_TRUE(parse("hosts = ['a.test']\nexpires = '2031-02-28T10:00:00Z'\nshape = 'k-{16x}'"));
    for (const auto& [fields, cause] : std::initializer_list<std::pair<const char*, const char*>>{
             {"", "name the hosts"},
             {"host = ['a.test']", "nearest known one is \"hosts\""},
             {"hosts = 'a.test'", "a list in [brackets]"},
             {"hosts = ['10.0.0.0/8']", "is a range"},
             {"hosts = ['a.test']\nfrom = 'ghp_pasted'", "never the value itself"},
             {"hosts = ['a.test']\nexpires = '2031-02-30'", "neither a time"},
             {"hosts = ['a.test']\nshape = 'k-{8}'", "at least 16"},
             {"hosts = ['a.test']\nshape = '$(x){20}'", "letters, digits"},
             {"hosts = ['a.test']\nshape = '{'", "letters, digits"},
             {"plain = true\nexpires = '1h'", "cannot be taken back"}}) {
        const std::string message = errorOf(parse(fields)).message();
        EXPECT_THAT(message, HasSubstr(cause));
        EXPECT_FALSE(message.contains("ghp_pasted"));
    }
}

TEST(Placeholders, DependOnTheSeedAndTheNameButNotOnTheValuesRandomPart)
{
    const policy::Secret secret{.env = "A"};
    std::mt19937 random(28);
    for (const std::string prefix : {"ghu_", "sk-ant-api03-", "AIza", ""}) {
        const std::string first =
            must(secrets::placeholderFor(secret, prefix + std::string(36, 'Z'), "seed"));
        EXPECT_THAT(first, testing::MatchesRegex(prefix + "[A-Za-z0-9]{36}"));
        for (int round = 0; round < 20; ++round) {
            std::string value = prefix;
            std::generate_n(std::back_inserter(value), 36,
                            [&] { return static_cast<char>('J' + random() % 16); });
            EXPECT_EQ(must(secrets::placeholderFor(secret, value, "seed")), first);
        }
        EXPECT_NE(must(secrets::placeholderFor(secret, first, "other")), first);
        EXPECT_NE(must(secrets::placeholderFor({.env = "B"}, first, "seed")), first);
    }
    EXPECT_EQ(must(secrets::placeholderFor(secret, "short", "seed")).size(), 32);
    EXPECT_THAT(must(secrets::placeholderFor({.env = "A", .shape = "k:{16x}.z"}, "short", "seed")),
                testing::MatchesRegex("k:[0-9a-f]{16}\\.z"));
}

TEST(SecretCommands, ThatFailHangOrFloodAreRefusedWithoutTheirOutput)
{
    secrets::Owner owner{.environment = {{"PATH", "/usr/bin:/bin"}, {"V", "hidden"}}};
    const auto run = [&](const std::string& line) {
        return secrets::fetch({.env = "A", .from = "command:" + line}, owner);
    };
    EXPECT_EQ(must(run("printf '%s\\r\\n' $V")), "hidden");
    for (const auto& [line, cause] : {std::pair{"echo $V; echo $V >&2; exit 7", "status 7"},
                                      {"true", "empty"},
                                      {"yes $V", "16 kB"},
                                      {"echo $V; echo $V", "several lines"}}) {
        const std::string message = errorOf(run(line)).message();
        EXPECT_THAT(message, HasSubstr(cause));
        EXPECT_FALSE(message.contains("hidden"));
    }
    owner.patience = std::chrono::milliseconds(1);
    EXPECT_THAT(errorOf(run("sleep 1000")).message(), HasSubstr("in time"));
    owner.cancelled = [] { return true; };
    EXPECT_EQ(errorOf(run("sleep 1000")).code(), Error::Code::Cancelled);
}

TEST(TrustBundles, TakeOnlyTheCertificatesOfAFile)
{
    const auto found =
        secrets::certificatesIn("-----BEGIN PRIVATE KEY-----\na2V5\n-----END PRIVATE KEY-----\n"
                                "-----BEGIN CERTIFICATE-----\r\nY2Vy\r\ndA==\r\n-----END CERTIFICATE-----");
    EXPECT_THAT(found, testing::ElementsAre("cert"));
    EXPECT_EQ(secrets::certificatesIn(secrets::asPem(found)), found);
    EXPECT_THAT(secrets::certificatesIn("-----BEGIN CERTIFICATE-----\nY3V0\n" + secrets::asPem(found) +
                                        "-----BEGIN CERTIFICATE-----\nY3V0\n"),
                testing::ElementsAre("cert"));
}

} // namespace
} // namespace paddock::test
