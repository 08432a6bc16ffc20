#include "core/network/gate/dns.h"

#include <arpa/nameser.h>

namespace paddock::gate {
namespace {

constexpr std::uint16_t replyFlag = 0x8000;
constexpr std::uint16_t opcodeMask = 0x7800;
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

} // namespace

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
