#include "tests/fuzz/targets/targets.h"

#include "core/network/gate/dns.h"
#include "core/network/gate/first_bytes.h"
#include "core/network/gate/proxy_head.h"
#include "core/network/http/credentials.h"
#include "core/network/http/masker.h"
#include "core/network/http/path.h"
#include "core/network/http/token_meter.h"
#include "core/policy/model/proxy.h"

namespace paddock::fuzz {
namespace {

bool fuzzDns(std::string_view bytes)
{
    gate::NameTable names(1);
    // The same bytes stand in for the name server's reply.
    if (gate::referralIn(bytes))
        require(gate::answerFromUpstream(bytes, bytes, 512).size() <= 512, "a passed reply is small");
    const std::string reply = gate::answerQuery(bytes, names);
    if (reply.empty())
        return false;
    require(reply.size() < 512 && reply.starts_with(bytes.substr(0, 2)),
            "a reply is small, and has the query's id");
    require(gate::answerQuery(bytes, names) == reply, "a name keeps its address");
    require(gate::answerQuery(reply, names).empty(), "a reply is never answered");
    return reply.at(7) == 1;
}

bool fuzzFirstBytes(std::string_view bytes)
{
    const auto whole = gate::readFirstBytes(bytes);
    for (std::size_t size = 0; size < bytes.size(); size += 1 + bytes.size() / 8) {
        const auto early = gate::readFirstBytes(bytes.substr(0, size));
        require(early.kind == gate::FirstBytes::Kind::Incomplete ||
                    (early.kind == whole.kind && early.name == whole.name),
                "later bytes cannot change which host was named");
    }
    return !whole.name.empty();
}

bool fuzzHostRule(std::string_view bytes)
{
    const auto rule = policy::parseHostRule(takePart(bytes));
    if (rule)
        require(policy::parseHostRule(rule->text()).value() == *rule,
                "a rule's normal form is the same rule");
    require(isSafeToShow(rule ? rule->text() : rule.error().message()), "a rule, or its error, can be shown");
    if (const auto proxy = policy::Proxy::parse(bytes))
        require(policy::Proxy::parse(proxy->text()).value().text() == proxy->text(),
                "a proxy has a normal form");

    const auto host = policy::Host::parse(bytes);
    if (!host)
        return false;
    require(policy::Host::parse(host->text()).value() == *host, "a host's normal form is the same host");
    const auto exact = policy::parseHostRule(host->withPort(22)).value();
    require(exact.matchesHost(*host) && exact.matchesPort(22) && !exact.matchesPort(443),
            "a grant covers its request");
    if (!rule || !rule->matchesHost(*host))
        return false;
    require(host->address() || rule->text().starts_with("*.") || rule->text().starts_with(host->text()),
            "only a wildcard matches another name");
    return true;
}

bool fuzzPathRule(std::string_view bytes)
{
    const auto path = http::Path::parse(takePart(bytes));
    if (!path)
        return false;
    const std::string& normal = path->text();
    const auto again = http::Path::parse(normal).value();
    require(again.text() == normal, "a path has one normal form");
    require(!(normal + '/').contains("/../") && !(normal + '/').contains("/./") && !normal.contains("//") &&
                normal.find_first_of(" \r\n") == std::string::npos,
            "a normal path neither climbs nor ends its line");
    for (const auto reading : {http::Path::Reading::Strict, http::Path::Reading::Loose})
        require(path->matches("/**", reading) &&
                    path->matches(bytes, reading) == again.matches(bytes, reading),
                "what is sent matches as what was decided");
    return path->matches(bytes, http::Path::Reading::Strict);
}

struct HttpRead {
    std::optional<http::Head> head;
    std::string body;
    bool done = false;
    bool chunked = false;
    std::string rest;
};

HttpRead readHttp(http::Reader::Kind kind, std::string_view bytes, std::size_t pieceSize)
{
    http::Reader reader(kind);
    HttpRead read;
    bool failed = false;
    inPieces(bytes, pieceSize, [&](std::string_view piece) {
        read.rest += piece;
        if (!failed && !read.head) {
            const auto head = reader.readHead(read.rest);
            failed = !head;
            read.head = head.value_or(std::nullopt);
        }
        if (!failed && read.head && !reader.isDone()) {
            const auto body = reader.readBody(read.rest);
            failed = !body;
            read.body += body.value_or("");
        }
    });
    read.done = !failed && read.head && reader.isDone();
    read.chunked = reader.framing() == http::Reader::Framing::Chunked;
    return read;
}

const http::Secret& fuzzedSecret()
{
    static const http::Secret secret{.name = "KEY", .placeholder = "PLACE", .value = "aba/b"};
    return secret;
}

bool fuzzHttp(std::string_view bytes)
{
    const auto kind = bytes.starts_with("HTTP/") ? http::Reader::Kind::Reply : http::Reader::Kind::Request;
    HttpRead whole = readHttp(kind, bytes, bytes.size() + 1);
    const HttpRead trickled = readHttp(kind, bytes, 1 + bytes.size() % 7);
    require(whole.done == trickled.done, "how bytes arrive does not decide whether they are a message");
    if (!whole.done)
        return false;
    require(whole.head == trickled.head && whole.body == trickled.body && whole.rest == trickled.rest,
            "how bytes arrive does not decide where a message ends");

    if (kind == http::Reader::Kind::Request) {
        http::findForeignKey(*whole.head, {&fuzzedSecret()});
        http::putSecretsIn(*whole.head, {&fuzzedSecret()});
    }
    std::string sent = whole.head->bytes();
    http::appendBody(sent, whole.body, whole.chunked, true);
    const HttpRead received = readHttp(kind, sent, sent.size());
    require(received.done && received.body == whole.body && received.rest.empty() &&
                received.head->fields.size() == whole.head->fields.size(),
            "what is passed on is that one message");
    return true;
}

bool fuzzProxyHead(std::string_view bytes)
{
    const auto end = bytes.find("\r\n\r\n");
    if (end == std::string_view::npos)
        return false;
    const auto request = gate::rewriteForProxy(bytes.substr(0, end + 4), "docs.example.test");
    if (!request)
        return false;
    const HttpRead read = readHttp(http::Reader::Kind::Request, request->head + "\r\n", bytes.size() + 200);
    require(!read.head ||
                (read.head->target.starts_with("http://docs.example.test/") &&
                 read.head->count("host") == 1 && read.rest.empty() && read.done == (request->bodySize == 0)),
            "a proxy sees one request, for the host that was allowed");
    return read.head.has_value();
}

bool fuzzMasker(std::string_view bytes)
{
    static const http::Masker fresh({&fuzzedSecret()});
    http::Masker masker = fresh;
    std::string masked;
    inPieces(bytes, 1 + bytes.size() % 5,
             [&](std::string_view piece) { masked += masker.feed(std::string(piece), false); });
    masked += masker.feed({}, true);
    require(masked.size() == bytes.size() && !masked.contains(fuzzedSecret().value),
            "a secret is covered in place");
    require(masked == fresh.whole(std::string(bytes)), "how bytes arrive does not decide what is masked");

    http::FrameMasker frames(fresh);
    std::string input;
    bool framed = true;
    inPieces(bytes, 1 + bytes.size() % 11, [&](std::string_view piece) {
        input += piece;
        framed = framed && frames.feed(input).has_value();
    });
    return framed && masked != bytes;
}

bool fuzzTokens(std::string_view bytes)
{
    const auto count = [&](bool isEventStream, std::size_t size) {
        http::TokenMeter meter(isEventStream);
        std::uint64_t total = 0;
        inPieces(bytes, size, [&](std::string_view piece) { total += meter.feed(piece); });
        return total;
    };
    const auto payloads = [&](std::size_t size) {
        http::FrameFollower frames;
        std::string all;
        const auto mayBegin = [&] {
            all += '|';
            return true;
        };
        inPieces(bytes, size, [&](std::string_view piece) {
            require(frames.feed(piece, mayBegin, [&](std::string_view part) { all += part; }) == piece.size(),
                    "only a no holds bytes back");
        });
        return all;
    };
    const auto whole = bytes.size() + 1;
    const auto small = 1 + bytes.size() % 5;
    for (const bool isEventStream : {false, true})
        require(count(isEventStream, whole) == count(isEventStream, small),
                "how bytes arrive does not decide what is counted");
    require(payloads(whole) == payloads(small), "how bytes arrive does not decide where messages begin");
    return count(true, whole) > 0;
}

} // namespace

Targets networkTargets()
{
    return {{"dns", fuzzDns},
            {"greeting", fuzzFirstBytes},
            {"host-rule", fuzzHostRule},
            {"path-rule", fuzzPathRule},
            {"http", fuzzHttp},
            {"proxy-head", fuzzProxyHead},
            {"masker", fuzzMasker},
            {"tokens", fuzzTokens}};
}

} // namespace paddock::fuzz
