#include "core/base/text/bytes.h"
#include "core/network/gate/first_bytes.h"
#include "core/network/http/credentials.h"
#include "core/network/http/decision.h"
#include "core/network/http/masker.h"
#include "core/network/http/path.h"
#include "core/network/http/rate_meter.h"
#include "core/policy/model/merge.h"
#include "tests/support/world/expect.h"

#include <random>

namespace paddock::http {
namespace {

using namespace std::chrono_literals;
using test::errorOf;
using test::must;

std::string randomText(std::mt19937& random, const std::vector<std::string>& parts, unsigned most)
{
    std::string text;
    for (auto left = random() % most; left > 0; --left)
        text += parts[random() % parts.size()];
    return text;
}

/// The request as it would be sent on, if `bytes` came `step` at a time; or "refused", or "incomplete".
std::string readInSteps(std::string_view bytes, std::size_t step)
{
    Reader reader(Reader::Kind::Request);
    std::string input;
    std::string sent;
    std::string body;
    for (std::size_t at = 0; at < bytes.size() && (sent.empty() || !reader.isDone()); at += step) {
        input += bytes.substr(at, step);
        if (sent.empty()) {
            const auto head = reader.readHead(input);
            if (!head)
                return "refused";
            sent = *head ? (*head)->bytes() : "";
        }
        const auto piece = sent.empty() ? Result<std::string>("") : reader.readBody(input);
        if (!piece)
            return "refused";
        body += *piece;
    }
    appendBody(sent, body, reader.framing() == Reader::Framing::Chunked, true);
    return reader.isDone() ? sent : "incomplete";
}

TEST(HttpReader, RefusesWhatCouldBeFramedInTwoWays)
{
    const std::string start = "POST / HTTP/1.1\r\n";
    EXPECT_EQ(
        readInSteps(start + "Transfer-Encoding: chunked\r\n\r\n1;x=y\r\na\r\n1\r\nb\r\n0\r\nT: v\r\n\r\n", 1),
        start + "Transfer-Encoding: chunked\r\n\r\n2\r\nab\r\n0\r\n\r\n");
    for (const char* fields :
         {"Content-Length: 1\r\nContent-Length: 1", "Content-Length: 1, 1", "Content-Length: +1",
          "Content-Length:", "Content-Length : 1", "Content-Length: 99999999999999999999",
          "Transfer-Encoding: gzip, chunked", "Transfer-Encoding: identity",
          "Transfer-Encoding: x\r\nContent-Length: 1", "A: b\r\n c", "A: b\nC: d", "A: b\rC: d"})
        EXPECT_EQ(readInSteps(start + fields + "\r\n\r\n0\r\n\r\n", 999), "refused") << fields;
    EXPECT_EQ(readInSteps("POST / HTTP/1.0\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n", 999), "refused");
}

TEST(HttpReader, MangledRequestsReadTheSameInAnyPiecesAndAreSentOnInOneForm)
{
    std::mt19937 random(1);
    const std::vector<std::string> samples{
        "POST /a HTTP/1.1\r\nHost: a\r\nContent-Length: 3\r\n\r\nabc",
        "PUT / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n",
        "PUT / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n2;a\r\nab\r\n00\r\nA: b\r\n\r\n"};
    int accepted = 0;
    for (int round = 0; round < 5000; ++round) {
        std::string bytes = samples[round % samples.size()];
        bytes.replace(random() % bytes.size(), random() % 3,
                      randomText(random, {"\r", "\n", "\r\n", " ", "0", "f", ":", ";"}, 3));
        const auto whole = readInSteps(bytes, 999);
        const auto pieces = readInSteps(bytes, 1 + random() % 4);
        const auto isRequest = [](const std::string& outcome) { return outcome.contains(' '); };
        ASSERT_EQ(isRequest(whole), isRequest(pieces)) << text::visible(bytes);
        if (isRequest(whole)) {
            ++accepted;
            ASSERT_EQ(pieces, whole);
            ASSERT_EQ(readInSteps(whole, 999), whole);
        }
    }
    EXPECT_GT(accepted, 500);
}

TEST(HttpPath, HasOneNormalFormThatNeverClimbs)
{
    std::mt19937 random(2);
    for (int round = 0; round < 5000; ++round) {
        const auto written =
            "/" + randomText(random, {"/", ".", "a", "%2e", "%2f", "%5C", "%25", "2e", ";", "\xc3"}, 9);
        if (const auto path = Path::parse(written)) {
            ASSERT_EQ(must(Path::parse(path->text())).text(), path->text());
            ASSERT_FALSE((percentDecode(percentDecode(path->text())) + "/").contains("/../")) << written;
        }
    }
}

TEST(HttpPath, MatchesByWholeSegments)
{
    const auto matches = [](const char* pattern, const char* path) {
        return must(Path::parse(path)).matches(pattern, Path::Reading::Strict);
    };
    EXPECT_TRUE(matches("/a/**", "/a") && matches("/a/**", "/a/b/c") && matches("/**", "/"));
    EXPECT_TRUE(matches("/a/*/c", "/a/b/c/") && matches("/**/*.json", "/a/b/c.json") &&
                matches("/a b", "/a%20b"));
    EXPECT_FALSE(matches("/a/**", "/ab") || matches("/a/*", "/a/b/c") || matches("/a/*", "/a") ||
                 matches("/a", "/A"));
}

const Secret& sampleSecret()
{
    static const Secret secret{"KEY",
                               "sk-0000000000000000000000",
                               "sk-real/secret+value/sk-r",
                               {must(policy::parseHostRule("a.test"))},
                               1000};
    return secret;
}

TEST(HttpMasker, GivesTheSameInAnyPiecesAndKeepsTheLength)
{
    const std::string& value = sampleSecret().value;
    std::mt19937 random(3);
    for (int round = 0; round < 1000; ++round) {
        const auto stream = randomText(random, {value, value.substr(0, 7), value.substr(4), "x", "s"}, 8);
        Masker masker({&sampleSecret()});
        std::string masked;
        for (std::size_t at = 0, step = 1 + random() % 30; at < stream.size(); at += step)
            masked += masker.feed(stream.substr(at, step), false);
        masked += masker.feed("", true);
        ASSERT_EQ(masked, masker.whole(stream));
        ASSERT_EQ(masked.size(), stream.size());
        ASSERT_FALSE(masked.contains(value));
    }
}

TEST(HttpMasker, KnowsEncodedFormsAndHoldsNothingElseBack)
{
    Masker masker({&sampleSecret()});
    for (const std::string user : {"a:", "ab:", "abc:"})
        EXPECT_THAT(
            text::fromBase64(masker.whole(text::toBase64(user + sampleSecret().value))).value_or("real"),
            testing::Not(testing::HasSubstr("real")));
    EXPECT_FALSE(
        masker.whole(percentEncode(sampleSecret().value) + "sk-real\\/secret+value\\/sk-r").contains("real"));
    EXPECT_EQ(masker.feed("data: sk-other\n\n", false), "data: sk-other\n\n");
}

TEST(HttpMasker, WhatItHoldsBackDoesNotTellARightGuessFromAWrongOne)
{
    const auto released = [](const std::string& piece) {
        return Masker({&sampleSecret()}).feed(piece, false);
    };
    EXPECT_EQ(released("guess sk-rea"), "guess ");
    EXPECT_EQ(released("guess sk-rez"), "guess ");
    EXPECT_EQ(released("guess sk-rea\n"), "guess sk-rea\n");
    EXPECT_EQ(released("plain word"), "plain word");
}

TEST(HttpMasker, FramesKeepTheirFormInAnyPieces)
{
    const auto frames = [](const std::string& key) {
        return "\x81\x19" + key + "\x89\x19" + key + std::string("\x81\x00\x82\x7e\x01\x19", 6) +
               std::string(256, 's') + key;
    };
    for (std::size_t step = 1; step < 40; ++step) {
        FrameMasker masker(Masker({&sampleSecret()}));
        const std::string stream = frames(sampleSecret().value);
        std::string input;
        std::string output;
        for (std::size_t at = 0; at < stream.size(); at += step)
            output += must(masker.feed(input += stream.substr(at, step)));
        ASSERT_EQ(output, frames(sampleSecret().placeholder)) << step;
    }
    std::string compressed = "\xc1\x01x";
    EXPECT_FALSE(FrameMasker(Masker({&sampleSecret()})).feed(compressed));
}

TEST(HttpRuling, KeysOfOthersAndSecretsThatCannotBeSentAreRefused)
{
    Plan plan{.secrets = {sampleSecret()}};
    const std::string& ours = sampleSecret().placeholder;
    const auto refusal = [&](const Field& field, std::int64_t now = 0) {
        const Head request{.method = "GET", .target = "/", .fields = {{"Host", "A.test.:443"}, field}};
        return judge(plan, {must(policy::Host::parse("a.test")), 443, true}, request, now).refusal.type;
    };
    EXPECT_EQ(refusal({"Authorization", "Token token=\"" + ours + "\""}), "");
    EXPECT_EQ(refusal({"Authorization", "Basic " + text::toBase64("ada.lovelace@example.test:" + ours)}), "");
    EXPECT_EQ(refusal({"Idempotency-Key", "4f1c2a9e-0000-4000-8000-000000000000"}), "");
    EXPECT_EQ(refusal({"Authorization", "Bearer someone-elses-long-key-0123, " + ours}), "foreign-key");
    EXPECT_EQ(refusal({"Authorization", "Basic " + text::toBase64("sk-0111111111111111111111:" + ours)}),
              "foreign-key");
    EXPECT_EQ(refusal({"Host", "a.test"}), "wrong-host");
    EXPECT_EQ(refusal({"X-Api-Key", ours}, 1000), "expired");
    plan.secrets[0].value = "two\r\nlines";
    EXPECT_EQ(refusal({"X-Api-Key", ours}), "bad-secret");
}

TEST(HttpRates, SlideAndSayHowLongToWait)
{
    const Rule rule{{.host = must(policy::parseHostRule("a.test")), .rate = policy::HttpRule::Rate{2, 60s}}};
    const RateMeter::Time start;
    RateMeter meter;
    meter.count(rule, start);
    meter.count(rule, start + 50s);
    EXPECT_EQ(meter.waitFor(rule, start + 55s), 5s);
    EXPECT_EQ(meter.waitFor(rule, start + 60s), std::nullopt);
    meter.count(rule, start + 60s);
    EXPECT_EQ(meter.waitFor(rule, start + 61s), 49s);
}

TEST(HttpPolicy, KeepsTheOrderOfRulesWithHigherLayersFirst)
{
    const auto layer = [](policy::Layer which, const std::vector<std::string>& actions) {
        std::string toml;
        for (const auto& action : actions)
            toml += "[[network.http]]\nhost = 'a.test'\naction = '" + action + "'\n";
        return must(policy::parseSettings(toml, which, "p.toml"));
    };
    std::string order;
    for (const auto merged = policy::merge({layer(policy::Layer::Global, {"allow"}),
                                            layer(policy::Layer::Project, {"deny", "ask", "deny"})});
         const auto& rule : merged.network.http)
        order += rule.value.text().substr(0, 3) + " ";
    EXPECT_EQ(order, "den ask den all ");
}

TEST(HttpPolicy, NamesWhatIsWrongWithARule)
{
    const std::map<std::string, std::string> faults{{"method = ['GET']", "nearest known one is \"methods\""},
                                                    {"methods = []", "nothing would match"},
                                                    {"methods = ['*']", "not a method"},
                                                    {"path = 'a'", "must start with /"},
                                                    {"path = '/a?b'", "query"},
                                                    {"path = '/a**'", "alone between slashes"},
                                                    {"rate = '0/min'", "not a rate"},
                                                    {"rate = '60'", "not a rate"},
                                                    {"status = 99", "200 to 599"},
                                                    {"file = '../x'", "in the project"},
                                                    {"headers = { A = \"b\\nC: d\" }", "one line"},
                                                    {"service = 'inbox'", "a sandbox and a port"}};
    for (const auto& [line, words] : faults)
        EXPECT_THAT(
            errorOf(policy::parseSettings("[[network.http]]\nhost = 'a.test'\naction = 'mock'\n" + line,
                                          policy::Layer::Global, "p.toml"))
                .message(),
            testing::HasSubstr(words));
}

std::string counted(const std::string& bytes, int width)
{
    std::string length(width, '\0');
    length.back() = static_cast<char>(bytes.size());
    return length + bytes;
}

TEST(FirstBytes, FindsTheNameHoweverTheHelloIsCut)
{
    using Kind = gate::FirstBytes::Kind;
    const std::string names = counted(std::string(1, '\0') + counted("a.test", 2), 2);
    const std::string hello =
        "\x01" + counted(std::string(34, 'r') + counted("id", 1) + counted("ci", 2) + counted("c", 1) +
                             counted(std::string(2, '\0') + counted(names, 2), 2),
                         3);
    for (std::size_t cut = 1; cut < hello.size(); ++cut) {
        const std::string bytes = "\x16\x03\x01" + counted(hello.substr(0, cut), 2) + "\x16\x03\x01" +
                                  counted(hello.substr(cut), 2);
        EXPECT_EQ(gate::readFirstBytes(bytes).name, "a.test");
        EXPECT_EQ(gate::readFirstBytes(bytes.substr(0, cut)).kind, Kind::Incomplete);
    }
    EXPECT_EQ(gate::readFirstBytes("GET / HTTP/1.1\r\nhost: a.test:80\r\n\r\n").name, "a.test");
    for (const char* other :
         {"SSH-2.0-x\r\n", "PING\r\n", "ping", "GET /\r\n", "CONNECT b.test:443 HTTP/1.1\r\n"})
        EXPECT_EQ(gate::readFirstBytes(other).kind, Kind::Other) << other;
}

} // namespace
} // namespace paddock::http
