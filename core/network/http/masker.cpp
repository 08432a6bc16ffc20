#include "core/network/http/masker.h"

#include "core/base/text/bytes.h"
#include "core/network/http/path.h"

#include <algorithm>
#include <cstring>

namespace paddock::http {
namespace {

/// A shorter run of base64 would be found by chance.
constexpr std::size_t shortestEncoded = 8;

/// The characters that depend on `value` alone, when `offset` bytes come before it.
std::string base64At(const std::string& value, std::size_t offset)
{
    const auto first = (offset * 8 + 5) / 6;
    const auto end = (offset + value.size()) * 8 / 6;
    return text::toBase64(std::string(offset, '\0') + value).substr(first, end - first);
}

std::string withBackslashes(std::string_view value, std::string_view before)
{
    std::string escaped;
    for (const char byte : value) {
        if (before.contains(byte))
            escaped += '\\';
        escaped += byte;
    }
    return escaped;
}

/// Whether `end` may be the start of `form`. The sandbox can see what is held back, so an exact answer would
/// let it guess a value byte by byte from a server that repeats its text. Only the first bytes are compared.
bool mayBegin(std::string_view end, std::string_view form)
{
    constexpr std::size_t comparedBytes = 3;
    constexpr std::string_view usualInKeys =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_+/=%";
    return end.size() < form.size() && form.starts_with(end.substr(0, comparedBytes)) &&
           std::ranges::all_of(
               end, [&](char byte) { return usualInKeys.contains(byte) || form.contains(byte); });
}

std::string forUrls(std::string base64)
{
    std::ranges::replace(base64, '+', '-');
    std::ranges::replace(base64, '/', '_');
    return base64;
}

} // namespace

Masker::Masker(const std::vector<const Secret*>& secrets)
{
    for (const Secret* secret : secrets) {
        const std::string& value = secret->value;
        // A gateway that needs no key is given a word such as "none", which a model may well use.
        if (value.empty() || (value.size() < shortestEncoded && !secret->gateways.empty()))
            continue;
        const std::string cover =
            secret->placeholder.size() == value.size() ? secret->placeholder : std::string(value.size(), '*');
        add(value, cover);
        add(percentEncode(value), percentEncode(cover));
        add(withBackslashes(value, "\"\\"), {});
        add(withBackslashes(value, "\"\\/"), {});
        for (std::size_t offset = 0; offset < 3; ++offset)
            if (const auto encoded = base64At(value, offset); encoded.size() >= shortestEncoded) {
                add(encoded, base64At(cover, offset));
                add(forUrls(encoded), forUrls(base64At(cover, offset)));
                add(withBackslashes(encoded, "/"), {});
            }
    }
    std::ranges::stable_sort(m_forms, {}, [](const Form& form) { return form.bytes.size(); });
}

void Masker::add(std::string bytes, std::string cover)
{
    if (cover.size() != bytes.size())
        cover.assign(bytes.size(), '*');
    if (std::ranges::count(m_forms, bytes, &Form::bytes) == 0)
        m_forms.push_back({std::move(bytes), std::move(cover)});
}

void Masker::overwrite(std::string_view original, std::string& masked) const
{
    for (const auto& [bytes, cover] : m_forms)
        for (std::size_t at = 0; at < original.size(); ++at) {
            const void* found =
                ::memmem(original.data() + at, original.size() - at, bytes.data(), bytes.size());
            if (!found)
                break;
            at = static_cast<const char*>(found) - original.data();
            masked.replace(at, cover.size(), cover);
        }
}

std::string Masker::whole(std::string text) const
{
    overwrite(std::string(text), text);
    return text;
}

std::string Masker::feed(std::string piece, bool last)
{
    if (isEmpty())
        return piece;
    const std::string original = m_held + piece;
    piece.insert(0, m_heldMasked);
    overwrite(original, piece);

    const auto beginsSecret = [&](std::string_view end) {
        return std::ranges::any_of(m_forms, [&](const Form& form) { return mayBegin(end, form.bytes); });
    };
    std::size_t safe = original.size() - (last ? 0 : std::min(original.size(), m_forms.back().bytes.size()));
    while (safe < original.size() && !beginsSecret(std::string_view(original).substr(safe)))
        ++safe;
    m_held = original.substr(safe);
    m_heldMasked = piece.substr(safe);
    piece.resize(safe);
    return piece;
}

Result<std::string> FrameMasker::feed(std::string& input)
{
    std::string output;
    std::string_view rest = input;
    while (m_inFrame || TRY(beginFrame(rest, output))) {
        if (!m_inFrame)
            continue;
        const auto piece = rest.substr(0, m_left);
        rest.remove_prefix(piece.size());
        m_left -= piece.size();
        m_inFrame = m_left > 0;
        const std::string released = m_masker.feed(std::string(piece), m_final && !m_inFrame);
        // How much of an earlier fragment can go is not known ahead, so each part becomes a fragment.
        if (!m_final && !released.empty())
            appendHeader(output, false, released.size());
        output += released;
        if (m_inFrame)
            break;
    }
    input.erase(0, input.size() - rest.size());
    return output;
}

// Passes a control frame on whole, or enters a data frame. False if more has to come first.
Result<bool> FrameMasker::beginFrame(std::string_view& input, std::string& output)
{
    if (input.size() < 2)
        return false;
    const auto first = static_cast<unsigned char>(input[0]);
    const auto second = static_cast<unsigned char>(input[1]);
    const bool isControl = (first & 0x08) != 0;
    if ((first & 0x70) != 0 || second > 127 || (isControl && second > 125))
        return fail(Error::Code::Protocol,
                    "the server sent a WebSocket frame that cannot be checked for secrets");
    const std::size_t headerSize = second == 127 ? 10 : second == 126 ? 4 : 2;
    if (input.size() < headerSize + (isControl ? second : 0))
        return false;
    if (isControl) {
        output.append(input.substr(0, 2)).append(m_masker.whole(std::string(input.substr(2, second))));
        input.remove_prefix(2 + second);
        return true;
    }

    m_left = headerSize == 2 ? second : 0;
    for (const char byte : input.substr(2, headerSize - 2))
        m_left = m_left << 8 | static_cast<unsigned char>(byte);
    input.remove_prefix(headerSize);
    m_inFrame = true;
    m_final = (first & 0x80) != 0;
    m_opcode |= first & 0x0fU;
    if (m_final)
        appendHeader(output, true, m_left + m_masker.held());
    return true;
}

void FrameMasker::appendHeader(std::string& output, bool final, std::uint64_t length)
{
    output += static_cast<char>((final ? 0x80U : 0U) | std::exchange(m_opcode, 0));
    const int extra = length < 126 ? 0 : length <= 0xffff ? 2 : 8;
    output += static_cast<char>(extra == 0 ? length : extra == 2 ? 126 : 127);
    for (int shift = (extra - 1) * 8; shift >= 0; shift -= 8)
        output += static_cast<char>(length >> shift);
}

} // namespace paddock::http
