#include "core/base/text/words.h"
#include "core/isolation/helper/network.h"
#include "core/network/gate/dns.h"
#include "tests/network/gate/gated_cell.h"

#include <poll.h>
#include <random>

namespace paddock::test {
namespace {

using namespace std::string_literals;

constexpr char typeA = 1;
constexpr char typeTxt = 16;
constexpr char typeAaaa = 28;

std::string dnsQuery(const std::vector<std::string>& labels, char type = typeA)
{
    std::string query = "id\1\0\0\1\0\0\0\0\0\0"s;
    for (const auto& label : labels)
        query += static_cast<char>(label.size()) + label;
    return query + "\0\0"s + type + "\0\1"s;
}

int responseCode(const std::string& reply)
{
    return reply.at(3) & 0xf;
}

TEST(Resolver, ANameKeepsOneAddressAndNothingIsAskedUpstream)
{
    // The test world's own resolv.conf points here.
    const sys::UniqueFd upstream(::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    ASSERT_EQ(bindTo(upstream.get(), "127.0.0.1", 53), 0);
    GatedCell cell;
    const std::string address = cell.addressOf("secret.example.test");
    EXPECT_THAT(address, testing::StartsWith("28."));
    EXPECT_THAT(cell.addressOf("other.example.test"),
                testing::AllOf(testing::StartsWith("28."), testing::Ne(address)));
    EXPECT_EQ(cell.addressOf("SECRET.Example.test."), address);

    const auto client = cell.dial("secret.example.test", 443);
    const auto held = cell.connects.next();
    cell.settle();
    EXPECT_FALSE(sys::waitFor(upstream.get(), POLLIN, 0));

    cell.gate->decide(held.hold(), true, "the user");
    EXPECT_THAT(receive(upstream.get(), 20), testing::HasSubstr("secret"));

    // The lookup is never answered, and closing does not wait for it.
    cell.gate.reset();
    EXPECT_EQ(cell.connects.next().verdict, policy::Verdict::Allow);
    EXPECT_EQ(cell.disconnects.next().connection, held.connection);
}

TEST(Resolver, AnswersOverTcpDespiteIdleClients)
{
    GatedCell cell;
    std::vector<sys::UniqueFd> idle(20);
    for (auto& client : idle)
        client = cell.dial(wire::resolverAddress, 53);
    EXPECT_THAT(cell.run("RES_OPTIONS=use-vc getent ahosts docs.example.test"),
                testing::HasSubstr(cell.addressOf("docs.example.test") + " "));
    EXPECT_EQ(howItEnds(idle.front().get()), ECONNRESET);
}

TEST(Resolver, NamesPastTheLimitFailAndOldOnesStay)
{
    GatedCell cell({}, {.limits = {.names = 2}});
    const std::string first = cell.addressOf("a.test");
    EXPECT_NE(first, "");
    EXPECT_NE(cell.addressOf("b.test"), "");
    EXPECT_EQ(cell.addressOf("c.test"), "");
    EXPECT_EQ(cell.addressOf("d.test"), "");
    EXPECT_EQ(cell.addressOf("A.test"), first);
    EXPECT_THAT(cell.notices.next(), testing::HasSubstr("limit of 2 names"));
    EXPECT_EQ(cell.notices.size(), 0);
}

TEST(Resolver, OddNamesDoNotExist)
{
    gate::NameTable names(10);
    for (const auto& labels :
         std::vector<std::vector<std::string>>{{"docs.rs"},
                                               {"docs", "rs\0"s, "evil"},
                                               {"do cs", "rs"},
                                               {"d\xc3\xb6", "rs"},
                                               {"127", "0", "0", "1"},
                                               {"0x7f000001"},
                                               {"1", "0", "18", "198", "in-addr", "arpa"},
                                               {"any", "invalid"},
                                               {}})
        EXPECT_EQ(responseCode(gate::answerQuery(dnsQuery(labels), names)), 3) << text::join(labels, " ");
    const auto bytes = names.addressOf(*policy::Host::parse("docs.rs"))->bytes();
    EXPECT_THAT(gate::answerQuery(dnsQuery({"docs", "rs"}), names),
                testing::EndsWith(std::string(bytes.end() - 4, bytes.end())));
}

TEST(Resolver, EveryNameOfAFullTableHasAPublicAddressOfItsOwn)
{
    gate::NameTable names(gate::Limits().names);
    for (std::size_t count = 0; count < names.limit(); ++count) {
        const auto name = *policy::Host::parse("host-" + std::to_string(count) + ".test");
        const auto address = names.addressOf(name).value();
        ASSERT_FALSE(address.isPrivate());
        ASSERT_EQ(names.hostAt(address), name);
    }
}

TEST(Resolver, AnUpstreamReplyIsCutToItsAnswersOrRefused)
{
    const auto query = dnsQuery({"Docs", "rs"}, typeTxt);
    const auto answer = "\xc0\x0c\0\x10\0\1\0\0\0\1\0\2\1x"s;
    const auto upstream =
        "ID\x81\x80\0\1\0\1\0\0\0\1"s + dnsQuery({"docs", "rs"}, typeTxt).substr(12) + answer;
    const auto whole = "id\x81\x80\0\1\0\1\0\0\0\0"s + query.substr(12) + answer;
    EXPECT_EQ(gate::answerFromUpstream(query, upstream + "more", whole.size()), whole);
    EXPECT_EQ(gate::answerFromUpstream(query, upstream, whole.size() - 1), "id\x83\x80" + query.substr(4));
    for (std::size_t size = 0; size < upstream.size(); ++size)
        ASSERT_EQ(responseCode(gate::answerFromUpstream(query, upstream.substr(0, size), 512)), 2) << size;
}

TEST(Resolver, OtherRecordsAreEmptyAndLocalhostIsLoopback)
{
    gate::NameTable names(10);
    for (const char type : {typeAaaa, typeTxt}) {
        const auto query = dnsQuery({"docs", "rs"}, type);
        EXPECT_EQ(gate::answerQuery(query, names), "id\x81\x80" + query.substr(4));
    }
    EXPECT_THAT(gate::answerQuery(dnsQuery({"app", "localhost"}), names), testing::EndsWith("\x7f\0\0\1"s));
    EXPECT_THAT(gate::answerQuery(dnsQuery({"localhost"}, typeAaaa), names),
                testing::EndsWith(std::string(15, '\0') + "\1"));
}

TEST(Resolver, DamagedQueriesGetShortRepliesThatAreNeverAnswered)
{
    gate::NameTable names(100);
    const auto whole = dnsQuery({std::string(63, 'a'), std::string(63, 'b'), std::string(63, 'c'), "rs"});
    for (std::size_t size = 12; size < whole.size(); ++size)
        ASSERT_EQ(responseCode(gate::answerQuery(whole.substr(0, size), names)), 1) << size;

    std::mt19937 random(1);
    for (int round = 0; round < 3000; ++round) {
        auto query = whole + noise(random() % 600, round);
        for (auto changes = random() % 6; changes > 0; --changes)
            query[random() % whole.size()] = static_cast<char>(random());
        const auto reply = gate::answerQuery(query, names);
        ASSERT_LT(reply.size(), 512);
        ASSERT_EQ(gate::answerQuery(reply, names), "");
    }
}

} // namespace
} // namespace paddock::test
