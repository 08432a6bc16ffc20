#include "core/network/http/token_meter.h"

#include <algorithm>
#include <utility>

namespace paddock::http {
namespace {

constexpr std::size_t longestUsageKey = 40;
/// No reply comes near it, and sums of it do not overflow.
constexpr std::uint64_t mostTokensInField = 1'000'000'000;

enum class Counts { Total, Input, WholeInput, Output, WholeOutput };
struct UsageField {
    std::string_view name;
    Counts counts;
};
/// Anthropic's `input_tokens` leaves cached input out, while the others' input includes it.
constexpr std::array<UsageField, 13> usageFields{{
    {"total_tokens", Counts::Total},
    {"totalTokenCount", Counts::Total},
    {"totalTokens", Counts::Total},
    {"input_tokens", Counts::Input},
    {"cache_creation_input_tokens", Counts::Input},
    {"cache_read_input_tokens", Counts::Input},
    {"promptTokenCount", Counts::Input},
    {"toolUsePromptTokenCount", Counts::Input},
    {"prompt_tokens", Counts::WholeInput},
    {"output_tokens", Counts::Output},
    {"candidatesTokenCount", Counts::Output},
    {"thoughtsTokenCount", Counts::Output},
    {"completion_tokens", Counts::WholeOutput},
}};

bool namesUsage(std::string_view key)
{
    return key == "usage" || key == "usageMetadata";
}

} // namespace

bool asksModel(const Head& request, std::string_view path, bool webSocket)
{
    while (path.ends_with('/'))
        path.remove_suffix(1);
    if (webSocket)
        return path.ends_with("/responses");
    if (request.method != "POST")
        return false;
    // Mail and chat services have "/messages" too.
    if (path.ends_with("/messages"))
        return request.count("anthropic-version") > 0;
    constexpr std::array<std::string_view, 8> endings{
        "/responses",       "/responses/compact",     "/completions", "/converse",
        ":generateContent", ":streamGenerateContent", ":rawPredict",  ":streamRawPredict"};
    return std::ranges::any_of(endings, [&](std::string_view ending) { return path.ends_with(ending); });
}

std::uint64_t TokenMeter::feed(std::string_view piece)
{
    for (const char byte : piece) {
        // A comment or a broken event spoils nothing beyond the next empty line.
        if (m_isEventStream && byte != '\r' && std::exchange(m_atLineStart, byte == '\n') && byte == '\n') {
            m_depth = 0;
            m_inString = m_escaped = false;
        }
        if (m_inString)
            takeInString(byte);
        else
            takeOutsideString(byte);
    }
    return m_counted - std::exchange(m_returned, m_counted);
}

void TokenMeter::takeInString(char byte)
{
    if (!std::exchange(m_escaped, false)) {
        m_escaped = byte == '\\';
        m_inString = byte != '"';
    }
    if (m_inString && m_text.size() < longestUsageKey)
        m_text += byte;
}

/// Only where the APIs put it, since a model can write "usage" into the input of a tool.
bool TokenMeter::isInUsage() const
{
    return (m_depth == 2 && namesUsage(m_keys[0])) ||
           (m_depth == 3 && (m_keys[0] == "message" || m_keys[0] == "response") && namesUsage(m_keys[1]));
}

void TokenMeter::takeOutsideString(char byte)
{
    if (m_field < fieldCount) {
        if (byte >= '0' && byte <= '9') {
            m_number = std::min(m_number * 10 + static_cast<std::uint64_t>(byte - '0'), mostTokensInField);
            m_most.at(m_field) = std::max(m_most.at(m_field), m_number);
            m_sawUsage = true;
        } else if (!std::string_view(" \t\r\n").contains(byte)) {
            m_field = fieldCount;
        }
    }
    // Outside an object lie the names of events, and the list around Google's chunks.
    if (m_depth == 0 && byte != '{')
        return;
    if (byte == '"') {
        m_inString = true;
        m_text.clear();
    } else if (byte == '{' || byte == '[') {
        if (++m_depth <= m_keys.size())
            m_keys.at(m_depth - 1).clear();
    } else if (byte == '}' || byte == ']') {
        if (isInUsage())
            m_counted = std::max(m_counted, total());
        --m_depth;
    } else if (byte == ':' && m_depth <= m_keys.size()) {
        m_keys.at(m_depth - 1) = m_text;
        m_number = 0;
        if (isInUsage())
            m_field = static_cast<std::size_t>(std::ranges::find(usageFields, m_text, &UsageField::name) -
                                               usageFields.begin());
    }
}

std::uint64_t TokenMeter::total() const
{
    static_assert(usageFields.size() == fieldCount);
    const auto sumOf = [&](Counts counts) {
        std::uint64_t sum = 0;
        for (std::size_t field = 0; field < fieldCount; ++field)
            sum += usageFields.at(field).counts == counts ? m_most.at(field) : 0;
        return sum;
    };
    // A gateway may give the fields of two APIs for the same tokens.
    if (const auto stated = sumOf(Counts::Total); stated > 0)
        return stated;
    return std::max(sumOf(Counts::Input), sumOf(Counts::WholeInput)) +
           std::max(sumOf(Counts::Output), sumOf(Counts::WholeOutput));
}

std::size_t FrameFollower::feed(std::string_view bytes, const std::function<bool()>& mayBegin,
                                const std::function<void(std::string_view)>& onPayload)
{
    for (std::size_t at = 0; at < bytes.size();) {
        if (m_left > 0) {
            const auto payload = bytes.substr(at, m_left);
            if (!m_isControl && onPayload)
                onPayload(payload);
            m_left -= payload.size();
            at += payload.size();
            continue;
        }
        if (m_header.empty()) {
            const unsigned opcode = static_cast<unsigned char>(bytes[at]) & 0x0fU;
            m_isControl = opcode >= 8;
            if (opcode != 0 && !m_isControl && !mayBegin())
                return at;
        }
        m_header += bytes[at++];
        if (m_header.size() < 2)
            continue;
        const auto second = static_cast<unsigned char>(m_header[1]);
        const unsigned length = second & 0x7fU;
        const std::size_t lengthSize = length == 127 ? 8 : length == 126 ? 2 : 0;
        if (m_header.size() < 2 + lengthSize + (second > 127 ? 4 : 0))
            continue;
        m_left = lengthSize == 0 ? length : 0;
        for (const char byte : m_header.substr(2, lengthSize))
            m_left = m_left << 8 | static_cast<unsigned char>(byte);
        m_header.clear();
    }
    return bytes.size();
}

} // namespace paddock::http
