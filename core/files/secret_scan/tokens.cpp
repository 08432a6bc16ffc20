#include "core/files/secret_scan/tokens.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <string>

namespace paddock::secret_scan {
namespace {

using namespace std::string_view_literals;

enum LetterKind : unsigned char { Other, Digit, Capital, Small, Joiner };

constexpr auto letterKinds = [] {
    std::array<LetterKind, 256> kinds{};
    std::fill_n(&kinds['0'], 10, Digit);
    std::fill_n(&kinds['A'], 26, Capital);
    std::fill_n(&kinds['a'], 26, Small);
    kinds['_'] = kinds['-'] = kinds['.'] = Joiner;
    return kinds;
}();

LetterKind kindOf(char letter)
{
    return letterKinds[static_cast<unsigned char>(letter)];
}

constexpr std::size_t shortestToken = 20;

constexpr std::array issuedPrefixes{
    "sk-"sv,       "sk_live_"sv, "sk_test_"sv, "rk_live_"sv,       "whsec_"sv,  "ghp_"sv,  "gho_"sv,
    "ghu_"sv,      "ghs_"sv,     "ghr_"sv,     "github_pat_"sv,    "glpat-"sv,  "glrt-"sv, "gldt-"sv,
    "glsa_"sv,     "gsk_"sv,     "xoxb-"sv,    "xoxp-"sv,          "xoxa-"sv,   "xapp-"sv, "xai-"sv,
    "npm_"sv,      "hf_"sv,      "hvs."sv,     "ya29."sv,          "pypi-Ag"sv, "pplx-"sv, "dop_v1_"sv,
    "dckr_pat_"sv, "dp.st."sv,   "shpat_"sv,   "sntrys_"sv,        "sbp_"sv,    "SG."sv,   "GOCSPX-"sv,
    "rubygems_"sv, "lin_api_"sv, "tskey-"sv,   "AGE-SECRET-KEY-"sv};

/// How a private key in PEM begins once it is in base 64 again, as in a kubeconfig.
constexpr std::array wrappedKeys{"LS0tLS1CRUdJTiBSU0EgUFJJVkFURS"sv, "LS0tLS1CRUdJTiBQUklWQVRF"sv,
                                 "LS0tLS1CRUdJTiBFQyBQUklWQVRF"sv, "LS0tLS1CRUdJTiBPUEVOU1NIIFBSSVZBVEU"sv};

/// Names such as "npm_config_registry" and blanks such as "ghp_xxxx…" have none.
bool hasTokenBody(std::string_view rest)
{
    std::size_t length = 0;
    bool digits = false;
    std::bitset<256> seen;
    for (const char letter : rest) {
        if (kindOf(letter) == Joiner) {
            length = 0;
            digits = false;
            seen.reset();
            continue;
        }
        digits = digits || kindOf(letter) == Digit;
        seen.set(static_cast<unsigned char>(letter));
        if (++length >= 16 && digits && seen.count() >= 6)
            return true;
    }
    return hasRandomRun(rest, 16) || (rest.size() >= 20 && looksRandom(rest));
}

bool isIssued(std::string_view word)
{
    if (word.starts_with("AKIA") || word.starts_with("ASIA"))
        return word.size() == 20 && !word.ends_with("EXAMPLE") && !word.ends_with("XXXX") &&
               std::ranges::all_of(word, [](char c) { return kindOf(c) == Digit || kindOf(c) == Capital; });
    if (word.starts_with("AIza"))
        return word.size() >= 35 && word.size() <= 45 && hasTokenBody(word);
    if (word.starts_with("eyJ"))
        return word.contains(".eyJ") && std::ranges::count(word, '.') == 2 &&
               word.rfind('.') + 16 < word.size();
    if (word.starts_with("LS0t"))
        return word.size() >= 40 &&
               std::ranges::any_of(wrappedKeys, [&](auto start) { return word.starts_with(start); });
    return std::ranges::any_of(issuedPrefixes, [&](std::string_view prefix) {
        return word[0] == prefix[0] && word.starts_with(prefix) && hasTokenBody(word.substr(prefix.size()));
    });
}

/// Every file of a project comes through here, so it leaps: a token covers one of every 20 bytes.
void addIssued(std::string_view text, std::vector<Span>& found)
{
    for (std::size_t at = shortestToken - 1; at < text.size(); at += shortestToken) {
        if (kindOf(text[at]) == Other)
            continue;
        auto start = at;
        while (start > 0 && kindOf(text[start - 1]) != Other)
            --start;
        while (at < text.size() && kindOf(text[at]) != Other)
            ++at;
        // The dash of a default, as in "${TOKEN:-…}", and a sentence's full stop.
        start += text[start] == '-' ? 1 : 0;
        const auto word = text.substr(start, at - start - (text[at - 1] == '.' ? 1 : 0));
        if (word.size() >= shortestToken && isIssued(word))
            found.push_back({start, word.size(), !word.starts_with("LS0t")});
    }
}

void addPrivateKeys(std::string_view text, std::vector<Span>& found)
{
    for (std::size_t at = 0; (at = text.find("-----BEGIN ", at)) != std::string_view::npos; ++at) {
        // A program that reads keys has the first line too, with no key after it.
        if (text.substr(at, 40).contains("PRIVATE KEY") && hasRandomRun(text.substr(at + 27, 300), 20))
            found.push_back({at, 27, false});
    }
}

void addWebhooks(std::string_view text, std::vector<Span>& found)
{
    for (std::size_t at = 0; (at = text.find("://", at)) != std::string_view::npos; ++at) {
        for (const auto start : {"://hooks.slack.com/services/"sv, "://discord.com/api/webhooks/"sv}) {
            if (!text.substr(at).starts_with(start))
                continue;
            auto rest = text.substr(at + start.size(), 200);
            rest = rest.substr(0, rest.find_first_of(" \t\r\n\"'<"));
            if (hasRandomRun(rest, 16))
                found.push_back({at + start.size(), rest.size()});
        }
    }
}

} // namespace

bool hasRandomRun(std::string_view value, std::size_t shortest)
{
    std::size_t length = 0;
    std::size_t turns = 0;
    LetterKind last = Other;
    for (const char letter : value) {
        const auto kind = kindOf(letter) == Joiner ? Other : kindOf(letter);
        length = kind == Other ? 0 : length + 1;
        // A capital that small letters follow begins a word.
        const bool turned = kind != last && last != Other && (last != Capital || kind != Small);
        turns = kind == Other ? 0 : turns + (turned ? 1 : 0);
        last = kind;
        if (length >= shortest && turns * 4 >= length)
            return true;
    }
    return false;
}

bool looksRandom(std::string_view value)
{
    if (value.size() < 12 || value.contains(' '))
        return false;
    if (!value.contains('(') && hasRandomRun(value, 24))
        return true;
    if (std::ranges::none_of(value, [](char letter) { return kindOf(letter) == Digit; }))
        return false;
    std::string joined(value);
    std::erase_if(joined, [](char letter) { return "-_+/"sv.contains(letter); });
    return hasRandomRun(value, 12) || (hasRandomRun(joined, 20) && hasRandomRun(value, 7));
}

std::vector<Span> findTokens(std::string_view text)
{
    std::vector<Span> found;
    addIssued(text, found);
    addPrivateKeys(text, found);
    addWebhooks(text, found);
    return found;
}

bool isBinaryKey(std::string_view bytes)
{
    // git-crypt's key, Java's two key stores, and KeePass.
    for (const auto magic :
         {"\0GITCRYPTKEY"sv, "\xfe\xed\xfe\xed"sv, "\xce\xce\xce\xce"sv, "\x03\xd9\xa2\x9a"sv})
        if (bytes.starts_with(magic))
            return true;
    if (bytes.size() < 32)
        return false;
    const auto byte = [&](std::size_t at) -> std::size_t { return static_cast<unsigned char>(bytes[at]); };
    // OpenPGP's packet for a secret key, of version 4.
    if ((byte(0) == 0x95 && byte(3) == 4) || (byte(0) == 0x94 && byte(2) == 4))
        return bytes.size() < 64 << 10 && byte(byte(0) == 0x95 ? 8 : 7) <= 27;
    // In DER, one sequence that fills the file and begins with a small version. A certificate has none there.
    const std::size_t head = byte(1) == 0x82 ? 4 : byte(1) == 0x81 ? 3 : 2;
    const auto length = head == 4 ? byte(2) << 8 | byte(3) : byte(head - 1);
    return byte(0) == 0x30 && head + length == bytes.size() && byte(head) == 2 && byte(head + 1) == 1 &&
           byte(head + 2) <= 3;
}

} // namespace paddock::secret_scan
