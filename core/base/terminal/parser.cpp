#include "core/base/terminal/parser.h"

#include "core/base/text/bytes.h"

#include <algorithm>

namespace paddock::terminal {

namespace {

constexpr unsigned char escapeByte = 0x1b;
constexpr std::size_t longestSequence = 256;
constexpr std::size_t longestString = 4096;
/// 96 KiB of text, in base64.
constexpr std::size_t longestClipboardString = (128 << 10) + 32;
constexpr std::string_view replacement = "\xef\xbf\xbd";

bool cancels(unsigned char byte)
{
    return byte == 0x18 || byte == 0x1a;
}

} // namespace

std::string_view Token::body() const
{
    return std::string_view(bytes).substr(2, bytes.size() - (bytes.back() == '\a' ? 3 : 4));
}

int Token::parameter(std::size_t index, int otherwise) const
{
    return index < parameters.size() && parameters[index].value >= 0 ? parameters[index].value : otherwise;
}

int Token::count(std::size_t index) const
{
    return std::max(parameter(index), 1);
}

void Parser::feed(std::string_view bytes, const Sink& sink)
{
    for (std::size_t at = 0; at < bytes.size();) {
        const auto byte = static_cast<unsigned char>(bytes[at]);
        bool taken = false;
        if (m_state == State::Ground)
            taken = inGround(byte, sink);
        else if (m_state == State::Escape || m_state == State::Csi)
            taken = inSequence(byte, sink);
        else
            taken = inString(byte, sink);
        at += taken ? 1 : 0;
    }
    flushText(sink);
}

bool Parser::inGround(unsigned char byte, const Sink& sink)
{
    if (!m_character.empty()) {
        if ((byte & 0xc0) != 0x80) {
            m_text.bytes += replacement;
            m_character.clear();
            return false;
        }
        m_character += static_cast<char>(byte);
        const auto lead = static_cast<unsigned char>(m_character[0]);
        if (m_character.size() < (lead >= 0xf0 ? 4U : lead >= 0xe0 ? 3U : 2U))
            return true;
        // Several terminals take U+0080 to U+009F for controls, which would be a second way to write ESC.
        const auto decoded = text::decodeUtf8(m_character);
        if (decoded.length == 0)
            m_text.bytes += replacement;
        else if (decoded.value >= 0xa0)
            m_text.bytes += m_character;
        m_character.clear();
    } else if (byte >= 0x20 && byte < 0x7f) {
        m_text.bytes += static_cast<char>(byte);
    } else if (byte >= 0xc2 && byte <= 0xf4) {
        m_character = static_cast<char>(byte);
    } else if (byte >= 0x80) {
        m_text.bytes += replacement;
    } else {
        flushText(sink);
        control(byte, sink);
    }
    return true;
}

void Parser::flushText(const Sink& sink)
{
    if (!m_text.bytes.empty())
        sink(m_text);
    m_text.bytes.clear();
}

void Parser::control(unsigned char byte, const Sink& sink)
{
    if (byte == escapeByte) {
        m_state = State::Escape;
        m_sequence.bytes = "\x1b";
        m_sequence.name.clear();
        m_sequence.parameters.clear();
        m_overlong = false;
    } else if (cancels(byte)) {
        m_state = State::Ground;
    } else {
        Token token{.kind = Token::Control, .bytes = std::string(1, static_cast<char>(byte))};
        sink(token);
    }
}

void Parser::collect(unsigned char byte, std::size_t limit)
{
    if (m_sequence.bytes.size() < limit)
        m_sequence.bytes += static_cast<char>(byte);
    else
        m_overlong = true;
}

bool Parser::inSequence(unsigned char byte, const Sink& sink)
{
    if (byte < 0x20 || byte == 0x7f) {
        control(byte, sink);
        return true;
    }
    if (byte >= 0x80) {
        m_state = State::Ground;
        return false;
    }
    collect(byte, longestSequence);
    if (m_state == State::Csi) {
        if (byte >= 0x40)
            finishCsi(sink);
        return true;
    }
    const bool first = m_sequence.bytes.size() == 2;
    if (first && byte == '[') {
        m_state = State::Csi;
    } else if (first && std::string_view("]PX^_").contains(static_cast<char>(byte))) {
        m_state = State::String;
    } else if (byte >= 0x30) {
        m_state = State::Ground;
        m_sequence.kind = Token::Escape;
        m_sequence.name = m_sequence.bytes.substr(1);
        if (!m_overlong)
            sink(m_sequence);
    }
    return true;
}

void Parser::finishCsi(const Sink& sink)
{
    m_state = State::Ground;
    if (m_overlong)
        return;
    auto rest = std::string_view(m_sequence.bytes).substr(2);
    if (rest[0] >= '<' && rest[0] <= '?') {
        m_sequence.name = rest[0];
        rest.remove_prefix(1);
    }
    auto& parameters = m_sequence.parameters;
    for (; rest[0] >= '0' && rest[0] <= ';'; rest.remove_prefix(1)) {
        if (parameters.empty())
            parameters.emplace_back();
        if (rest[0] > '9') {
            parameters.push_back({.sub = rest[0] == ':'});
        } else {
            auto& value = parameters.back().value;
            value = std::min(std::max(value, 0) * 10 + (rest[0] - '0'), 65535);
        }
    }
    // Bytes out of their order end up in the name, which then matches no known sequence.
    m_sequence.name += rest;
    m_sequence.kind = Token::Csi;
    sink(m_sequence);
}

bool Parser::inString(unsigned char byte, const Sink& sink)
{
    if (m_state == State::StringEscape) {
        if (byte == '\\') {
            finishString("\x1b\\", sink);
            return true;
        }
        control(escapeByte, sink);
        return false;
    }
    if (byte == escapeByte)
        m_state = State::StringEscape;
    else if (cancels(byte))
        m_state = State::Ground;
    else if (byte == '\a' && m_sequence.bytes[1] == ']')
        finishString("\a", sink);
    else
        collect(byte, m_sequence.bytes.starts_with("\x1b]52;") ? longestClipboardString : longestString);
    return true;
}

void Parser::finishString(std::string_view terminator, const Sink& sink)
{
    m_state = State::Ground;
    const char introducer = m_sequence.bytes[1];
    if (m_overlong || (introducer != ']' && introducer != 'P'))
        return;
    m_sequence.kind = introducer == ']' ? Token::Osc : Token::Dcs;
    m_sequence.bytes += terminator;
    sink(m_sequence);
}

} // namespace paddock::terminal
