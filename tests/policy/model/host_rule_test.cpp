#include "core/policy/model/network_rules.h"
#include "tests/support/world/expect.h"

#include <random>

namespace paddock::policy {
namespace {

using namespace std::string_literals;
using test::errorOf;
using test::must;
using testing::HasSubstr;

std::vector<HostRule> rulesOf(std::initializer_list<const char*> texts)
{
    std::vector<HostRule> rules;
    for (const char* text : texts)
        rules.push_back(must(parseHostRule(text)));
    return rules;
}

Verdict verdictOn(const NetworkRules& rules, std::string_view host, std::uint16_t port = 443)
{
    return rules.decide(must(Host::parse(host)), port).verdict;
}

TEST(HostRule, EachSpellingHasOneNormalForm)
{
    for (const auto& [written, normal] : std::vector<std::pair<std::string, std::string>>{
             {" Docs.RS. ", "docs.rs"},
             {"docs.rs.:0443", "docs.rs:443"},
             {"*.Example.com:*", "*.example.com:*"},
             {"HTTPS://Docs.rs/crate/x?to=http://evil.test#top", "docs.rs"},
             {"https://user:p@ss@docs.rs:8443/", "docs.rs:8443"},
             {"docs.rs/go?to=http://evil.test", "docs.rs"},
             {"docs.rs:8080/a:b", "docs.rs:8080"},
             {"git+ssh://git@example.com/a/b", "example.com:22"},
             {"git@example.com:a/b.git", "example.com:22"},
             {"postgres://db.test:5432/app", "db.test:5432"},
             {"http://203.0.113.7/8", "203.0.113.7"},
             {"203.0.113.7/32", "203.0.113.7"},
             {"10.0.0.0/8:22", "10.0.0.0/8:22"},
             {"::ffff:10.0.0.0/104", "10.0.0.0/8"},
             {"2001:DB8:0::1", "2001:db8::1"},
             {"http://[2001:db8::1]:81/", "[2001:db8::1]:81"},
             {"fd00::/8:22", "[fd00::/8]:22"}}) {
        const auto rule = must(parseHostRule(written));
        EXPECT_EQ(rule.text(), normal) << written;
        EXPECT_EQ(must(parseHostRule(normal)), rule) << written;
    }
}

TEST(HostRule, AnythingUnclearIsRefusedWithItsCause)
{
    for (const auto& [written, cause] :
         std::vector<std::pair<std::string, std::string>>{{"", "empty"},
                                                          {"*", "wildcard"},
                                                          {"*example.com", "wildcard"},
                                                          {"a.*.com", "wildcard"},
                                                          {"*.", "empty"},
                                                          {".example.com", "a dot"},
                                                          {"docs.rs..", "a dot"},
                                                          {"docs.rs\0.evil.test"s, "only letters"},
                                                          {"docs.rs evil.test", "only letters"},
                                                          {"docs.rs@evil.test", "only letters"},
                                                          {"d\xc3\xb6.rs", "xn--"},
                                                          {"https://docs.rs\\@evil.test", "backslash"},
                                                          {"docs.rs:", "port"},
                                                          {"docs.rs:0", "port"},
                                                          {"docs.rs:65536", "port"},
                                                          {"docs.rs:+80", "port"},
                                                          {"postgres://db.test/app", "HOST:PORT"},
                                                          {"127.1", "four plain numbers"},
                                                          {"0177.0.0.1", "four plain numbers"},
                                                          {"0x7f000001", "four plain numbers"},
                                                          {"10.0.0.1/8", "starts at 10.0.0.0"},
                                                          {"10.0.0.0/33", "0 to 32"},
                                                          {"*.10.0.0.1", "range"},
                                                          {"[docs.rs]:443", "brackets"},
                                                          {"[::1", "IPv6"},
                                                          {"fe80::1%eth0", "only letters"},
                                                          {std::string(64, 'a') + ".test", "63"},
                                                          {std::string(3000, 'a'), "2,048"}}) {
        const auto error = errorOf(parseHostRule(written));
        EXPECT_EQ(error.code(), Error::Code::Invalid);
        EXPECT_THAT(error.message(), HasSubstr(cause)) << written;
    }
}

TEST(HostRule, AnErrorShowsNoPasswordAndNoEscape)
{
    EXPECT_THAT(errorOf(parseHostRule("redis://me:hunter2@db.test?key=hunter2")).message(),
                testing::Not(HasSubstr("hunter2")));
    EXPECT_THAT(errorOf(parseHostRule("a\x1b[2J")).message(), HasSubstr("a\\x1b[2J"));
}

TEST(HostRule, WhateverParsesReadsBackTheSame)
{
    const char* pieces[] = {"a", "B",  ".", ".", ":", "::", "/",       "*",    "*.",      "[",
                            "]", "80", "8", "0", "@", "-",  "1.2.3.4", "ffff", "http://", "git@"};
    std::mt19937 random(1);
    int parsed = 0;
    for (int round = 0; round < 20000; ++round) {
        std::string written;
        for (auto count = 1 + random() % 6; count > 0; --count)
            written += pieces[random() % std::size(pieces)];
        if (const auto rule = parseHostRule(written)) {
            ASSERT_EQ(must(parseHostRule(rule->text())), *rule) << written;
            ++parsed;
        }
    }
    EXPECT_GT(parsed, 1000);
}

TEST(Address, PrivateRangesAndTheirWrappedForms)
{
    for (const char* text :
         {"0.0.0.0", "127.9.9.9", "10.1.2.3", "172.31.255.255", "192.168.0.1", "169.254.1.1", "100.64.0.1",
          "224.0.0.1", "255.255.255.255", "::", "::1", "fe80::1", "fd00::1", "ff02::1", "::ffff:127.0.0.1",
          "::127.0.0.1", "64:ff9b::10.0.0.1", "64:ff9b:1::1", "2002:c0a8:101::1"})
        EXPECT_TRUE(Address::parse(text)->isPrivate()) << text;
    for (const char* text :
         {"203.0.113.10", "192.0.2.1", "198.51.100.1", "172.32.0.0", "100.128.0.0", "223.255.255.255",
          "2001:db8::1", "::ffff:203.0.113.10", "64:ff9b::203.0.113.10"})
        EXPECT_FALSE(Address::parse(text)->isPrivate()) << text;
}

TEST(NetworkRules, NamesMatchByWholeLabels)
{
    const NetworkRules rules{NetworkDefault::Deny, rulesOf({"docs.rs", "*.example.com:443"})};
    for (const char* host : {"docs.rs", "DOCS.rs.", "a.example.com", "a.b.example.com"})
        EXPECT_EQ(verdictOn(rules, host), Verdict::Allow) << host;
    for (const char* host : {"xdocs.rs", "a.docs.rs", "docs.rs.evil.test", "example.com", "aexample.com"})
        EXPECT_EQ(verdictOn(rules, host), Verdict::Deny) << host;
    EXPECT_EQ(verdictOn(rules, "docs.rs", 80), Verdict::Allow);
    EXPECT_EQ(verdictOn(rules, "docs.rs", 22), Verdict::Deny);
    EXPECT_EQ(verdictOn(rules, "a.example.com", 80), Verdict::Deny);
}

TEST(NetworkRules, WithNoRuleTheDefaultDecidesButNeverAllowsAPrivateAddress)
{
    EXPECT_EQ(verdictOn({NetworkDefault::Ask}, "docs.rs"), Verdict::Hold);
    EXPECT_EQ(verdictOn({NetworkDefault::Deny}, "docs.rs"), Verdict::Deny);
    EXPECT_EQ(verdictOn({NetworkDefault::Log}, "docs.rs"), Verdict::Allow);
    EXPECT_EQ(verdictOn({NetworkDefault::Log}, "10.0.0.1"), Verdict::Hold);
    EXPECT_EQ(verdictOn({NetworkDefault::Deny}, "10.0.0.1"), Verdict::Deny);
}

TEST(NetworkRules, DenyWinsOnEveryPortUnlessItNamesOne)
{
    const NetworkRules rules{NetworkDefault::Log, rulesOf({"*.test:*"}), rulesOf({"a.test:22"}),
                             rulesOf({"a.test", "b.test:22", "203.0.113.0/25"})};
    EXPECT_EQ(verdictOn(rules, "a.test", 22), Verdict::Deny);
    EXPECT_EQ(verdictOn(rules, "b.test", 22), Verdict::Deny);
    EXPECT_EQ(verdictOn(rules, "b.test", 23), Verdict::Allow);
    EXPECT_EQ(verdictOn(rules, "203.0.113.127"), Verdict::Deny);
    EXPECT_EQ(verdictOn(rules, "64:ff9b::203.0.113.127"), Verdict::Deny);
    EXPECT_EQ(verdictOn(rules, "203.0.113.128"), Verdict::Allow);
}

TEST(NetworkRules, APrivateAddressTakesAllowPrivateForTheNameOrTheAddress)
{
    const NetworkRules rules{NetworkDefault::Ask, rulesOf({"a.test", "10.0.0.0/8"}),
                             rulesOf({"b.test", "10.1.0.0/16", "::/0"})};
    const auto resolved = [&](const char* host, const char* address) {
        return rules.decideAddress(must(Host::parse(host)), 443, *Address::parse(address)).verdict;
    };
    EXPECT_EQ(verdictOn(rules, "b.test"), Verdict::Allow);
    EXPECT_EQ(resolved("a.test", "203.0.113.1"), Verdict::Allow);
    EXPECT_EQ(resolved("a.test", "10.0.0.1"), Verdict::Hold);
    EXPECT_EQ(resolved("a.test", "10.1.0.1"), Verdict::Allow);
    EXPECT_EQ(resolved("b.test", "10.0.0.1"), Verdict::Allow);
    EXPECT_EQ(verdictOn(rules, "10.0.0.1"), Verdict::Hold);
}

} // namespace
} // namespace paddock::policy
