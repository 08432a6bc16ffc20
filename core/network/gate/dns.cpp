#include "core/network/gate/dns.h"

#include "core/base/text/words.h"

#include <algorithm>
#include <arpa/nameser.h>
#include <array>
#include <resolv.h>

namespace paddock::gate {
namespace {

constexpr std::uint16_t replyFlag = 0x8000;
constexpr std::uint16_t opcodeMask = 0x7800;
constexpr std::uint16_t truncatedFlag = 0x0200;
constexpr std::uint16_t codeMask = 0x000f;
constexpr std::uint16_t recursionDesired = 0x0100;
/// glibc takes an empty answer without this for a referral, and tries again.
constexpr std::uint16_t recursionAvailable = 0x0080;
constexpr std::uint16_t pointerToQuestion = 0xc000 | NS_HFIXEDSZ;
constexpr std::uint16_t secondsToLive = 3600;

struct Question {
    std::string_view bytes;
    std::optional<policy::Host> name; ///< Empty if no host can have this name.
    std::uint16_t type = 0;
    std::uint16_t recordClass = 0;
};

std::uint16_t wordAt(std::string_view bytes, std::size_t offset)
{
    return static_cast<unsigned char>(bytes[offset]) << 8 | static_cast<unsigned char>(bytes[offset + 1]);
}

void appendWords(std::string& out, std::initializer_list<unsigned> words)
{
    for (const unsigned word : words) {
        out += static_cast<char>(word >> 8);
        out += static_cast<char>(word);
    }
}

std::optional<Question> readQuestion(std::string_view bytes)
{
    std::string dotted;
    bool plain = true;
    std::size_t at = 0;
    while (at < bytes.size() && bytes[at] != 0) {
        // A larger length is a compression pointer, and a question has nothing before it to point to.
        const std::size_t length = static_cast<unsigned char>(bytes[at]);
        if (length > NS_MAXLABEL || at + 1 + length >= NS_MAXCDNAME)
            return std::nullopt;
        const auto label = bytes.substr(at + 1, length);
        plain = plain && !label.contains('.');
        dotted.append(label).push_back('.');
        at += 1 + length;
    }
    if (at + 1 + NS_QFIXEDSZ > bytes.size())
        return std::nullopt;

    Question question{.bytes = bytes.substr(0, at + 1 + NS_QFIXEDSZ),
                      .type = wordAt(bytes, at + 1),
                      .recordClass = wordAt(bytes, at + 3)};
    if (auto host = policy::Host::parse(dotted); plain && host && !host->address())
        question.name = std::move(*host);
    return question;
}

struct Answer {
    ns_rcode code = ns_r_noerror;
    std::optional<policy::Address> address;
};

Answer answerTo(const Question& question, NameTable& names)
{
    if (question.recordClass != ns_c_in)
        return {ns_r_notimpl};
    if (!question.name)
        return {ns_r_nxdomain};
    const std::string dotted = "." + question.name->text();
    // Reverse lookups, and the name that RFC 6761 keeps for programs that want a lookup to fail.
    if (dotted.ends_with(".in-addr.arpa") || dotted.ends_with(".ip6.arpa") || dotted.ends_with(".invalid"))
        return {ns_r_nxdomain};
    const bool localhost = dotted.ends_with(".localhost");
    if (localhost && (question.type == ns_t_a || question.type == ns_t_aaaa))
        return {ns_r_noerror, policy::Address::parse(question.type == ns_t_a ? "127.0.0.1" : "::1")};
    if (question.type != ns_t_a)
        return {};
    const auto address = names.addressOf(*question.name);
    return {address ? ns_r_noerror : ns_r_refused, address};
}

/// The answers of a reply whose question ends at `start`.
std::optional<std::string_view> answersIn(std::string_view reply, std::size_t start)
{
    const auto* bytes = reinterpret_cast<const unsigned char*>(reply.data());
    std::size_t at = start;
    for (auto left = wordAt(reply, 6); left > 0; --left) {
        const int name = at < reply.size() ? ::dn_skipname(bytes + at, bytes + reply.size()) : -1;
        if (name < 0 || at + name + NS_RRFIXEDSZ > reply.size())
            return std::nullopt;
        at += name + NS_RRFIXEDSZ;
        at += wordAt(reply, at - 2);
    }
    return at <= reply.size() ? std::optional(reply.substr(start, at - start)) : std::nullopt;
}

} // namespace

std::optional<Referral> referralIn(std::string_view query)
{
    constexpr std::array<std::uint16_t, 10> types{ns_t_srv,   ns_t_txt,   ns_t_mx,  ns_t_ns,    ns_t_soa,
                                                  ns_t_cname, ns_t_naptr, ns_t_caa, ns_t_sshfp, ns_t_tlsa};
    constexpr std::size_t longestService = 16;
    if (query.size() < NS_HFIXEDSZ || (wordAt(query, 2) & (replyFlag | opcodeMask)) != 0 ||
        wordAt(query, 4) != 1)
        return std::nullopt;
    const auto question = readQuestion(query.substr(NS_HFIXEDSZ));
    if (!question || !question->name || question->recordClass != ns_c_in ||
        std::ranges::count(types, question->type) == 0)
        return std::nullopt;
    Referral referral{*question->name, *question->name, question->type};
    const auto labels = text::split(referral.name.text(), '.');
    if (labels.size() > 2 && labels[0].starts_with('_') && labels[0].size() <= longestService &&
        (labels[1] == "_tcp" || labels[1] == "_udp"))
        referral.owner =
            policy::Host::parse(text::join({labels.begin() + 2, labels.end()}, ".")).value_or(referral.name);
    return referral;
}

std::string answerFromUpstream(std::string_view query, std::string_view upstream, std::size_t largest)
{
    const auto question = readQuestion(query.substr(NS_HFIXEDSZ)).value_or(Question()).bytes;
    const auto start = NS_HFIXEDSZ + question.size();
    // Names in the answers point at bytes before them, which stay where they are.
    const bool isSameQuestion =
        upstream.size() >= start && wordAt(upstream, 4) == 1 &&
        text::lowerAscii(upstream.substr(NS_HFIXEDSZ, question.size())) == text::lowerAscii(question);
    const auto answers = isSameQuestion ? answersIn(upstream, start) : std::nullopt;
    const bool fits = answers && start + answers->size() <= largest;
    const unsigned outcome =
        !answers ? unsigned{ns_r_servfail} : (wordAt(upstream, 2) & codeMask) | (fits ? 0U : truncatedFlag);
    std::string reply;
    appendWords(reply, {wordAt(query, 0),
                        replyFlag | recursionAvailable | (wordAt(query, 2) & recursionDesired) | outcome, 1,
                        fits ? wordAt(upstream, 6) : 0U, 0, 0});
    return reply.append(question).append(fits ? *answers : "");
}

std::string answerQuery(std::string_view query, NameTable& names)
{
    if (query.size() < NS_HFIXEDSZ || wordAt(query, 2) & replyFlag)
        return {};
    const std::uint16_t flags = wordAt(query, 2);
    const auto question = wordAt(query, 4) == 1 ? readQuestion(query.substr(NS_HFIXEDSZ)) : std::nullopt;
    const Answer answer = flags & opcodeMask ? Answer{ns_r_notimpl}
                          : question         ? answerTo(*question, names)
                                             : Answer{ns_r_formerr};

    std::string reply;
    const unsigned replyFlags =
        replyFlag | recursionAvailable | (flags & (opcodeMask | recursionDesired)) | answer.code;
    appendWords(reply, {wordAt(query, 0), replyFlags, question ? 1U : 0U, answer.address ? 1U : 0U, 0, 0});
    if (question)
        reply += question->bytes;
    if (answer.address) {
        const auto& bytes = answer.address->bytes();
        const unsigned length = answer.address->isV4() ? NS_INADDRSZ : NS_IN6ADDRSZ;
        appendWords(reply, {pointerToQuestion, question->type, ns_c_in, 0, secondsToLive, length});
        reply.append(bytes.end() - length, bytes.end());
    }
    return reply;
}

} // namespace paddock::gate
