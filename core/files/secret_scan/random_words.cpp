#include "core/files/secret_scan/random_words.h"

#include "core/files/secret_scan/values.h"
#include "core/files/secret_scan/word_lists.h"

namespace paddock::secret_scan {
namespace {

constexpr auto absent = std::string_view::npos;
constexpr std::size_t shortestStray = 16;
constexpr std::size_t longestLookBack = 400;
constexpr std::string_view hexLetters = "0123456789abcdefABCDEF";

bool isAlphanumeric(char letter)
{
    return isSmall(letter) || isCapital(letter) || isDigit(letter);
}

bool isWordLetter(char letter)
{
    return isAlphanumeric(letter) || letter == '_' || letter == '-' || letter == '+' || letter == '/';
}

bool isUuid(std::string_view word)
{
    return word.size() == 36 && word[8] == '-' && word[13] == '-' && std::ranges::count(word, '-') == 4 &&
           std::ranges::all_of(word, [](char c) { return c == '-' || hexLetters.contains(c); });
}

/// Names in camel case turn as often as keys do, but consist of syllables.
bool isJumble(std::string_view word)
{
    std::size_t spoken = 0;
    std::size_t numbers = 0;
    for (std::size_t at = 0; at < word.size();) {
        const auto start = at++;
        const auto same = isDigit(word[start]) ? isDigit : isSmall;
        while (isAlphanumeric(word[start]) && at < word.size() && same(word[at]))
            ++at;
        const auto run = word.substr(start, at - start);
        numbers += isDigit(run[0]) ? 1 : 0;
        spoken += run.size() >= 2 && !isDigit(run[0]) && run.find_first_of("aeiouyAEIOU") != absent
                      ? run.size()
                      : 0;
    }
    return spoken * 10 < word.size() * 7 || numbers * 8 >= word.size();
}

/// The part of a word that a machine made up, or nothing.
std::string_view randomPartOf(std::string_view word, std::size_t shortest)
{
    std::string_view longest;
    for (std::size_t at = 0; at < word.size(); ++at) {
        const auto start = at;
        while (at < word.size() && isAlphanumeric(word[at]))
            ++at;
        if (at - start > longest.size())
            longest = word.substr(start, at - start);
    }
    if (longest.size() >= shortest && hasRandomRun(longest, shortestStray) && isJumble(longest))
        return longest;
    return isUuid(word) || (word.size() >= 24 && hasRandomRun(word, 12) && isJumble(word) &&
                            std::ranges::any_of(word, isSmall) && std::ranges::any_of(word, isCapital))
               ? word
               : std::string_view();
}

/// The name that the end of `before` stands under.
std::string_view nameOver(std::string_view before)
{
    for (auto sign = before.find_last_of(":=>"); sign != absent && sign > 0;
         sign = before.find_last_of(":=>", sign - 1)) {
        const auto end = before.find_last_not_of("\"'\\ \t", sign - 1) + 1;
        auto start = end;
        while (start > 0 && (isWordLetter(before[start - 1]) || before[start - 1] == '.'))
            --start;
        const auto name = before.substr(start, end - start);
        if (name == "value" || name == "string") {
            // The real name is the value before this one.
            const auto key = before.substr(0, start).find_last_not_of("\"', \t\r\n<");
            auto other = before.substr(0, key + 1);
            other.remove_suffix(other.ends_with("</key>") ? 6 : 0);
            return other.substr(other.find_last_of("\"'> ") + 1);
        }
        if (!name.empty() && !before.substr(sign).starts_with("://"))
            return name;
    }
    return {};
}

bool namesNoSecret(std::string_view name)
{
    const auto words = wordsOfName(name);
    if (words.empty() || name.starts_with("BUNDLE_"))
        return false;
    // A table of files and their hashes.
    if ((name.contains('/') && !name.starts_with("//")) ||
        (name.contains('.') && isOneOf(words.back(), {"js", "ts", "css", "html", "json", "py", "md", "png"})))
        return true;
    if (sharesWord(words, {"secret", "session", "private", "password"}))
        return false;
    return sharesWord(words,
                      {"sha",         "shasum",    "md",     "blake",    "hash",   "hashes",   "integrity",
                       "checksum",    "checksums", "digest", "commit",   "rev",    "revision", "fingerprint",
                       "thumbprint",  "etag",      "uuid",   "guid",     "public", "pub",      "pubkey",
                       "publishable", "sitekey",   "cache",  "encrypted"}) ||
           isOneOf(words.back(),
                   {"id",        "ids",    "uid",      "oid",   "sid",    "kid",    "identifier",
                    "ref",       "head",   "version",  "tag",   "branch", "cert",   "certificate",
                    "name",      "image",  "icon",     "arn",   "tenant", "schema", "subscription",
                    "namespace", "bucket", "model",    "class", "type",   "path",   "file",
                    "dir",       "folder", "clientid", "appid"});
}

bool isPublicByForm(std::string_view word)
{
    // Pictures; SSH's public keys; a certificate and a public key in base 64; age's and Stripe's public keys.
    return startsWithOneOf(word, {"iVBORw0K",
                                  "/9j/",
                                  "R0lGOD",
                                  "UklGR",
                                  "PHN2Zy",
                                  "AAAAB3Nza",
                                  "AAAAC3Nza",
                                  "AAAAE2Vj",
                                  "LS0tLS1CRUdJTiBDRVJU",
                                  "LS0tLS1CRUdJTiBQVUJM",
                                  "MIIBIjAN",
                                  "MFkwEwYH",
                                  "age1",
                                  "pk_live_",
                                  "pk_test_",
                                  "price_",
                                  "sha1-",
                                  "sha256-",
                                  "sha384-",
                                  "sha512-",
                                  "cache-"}) ||
           (word.starts_with("0x") && word.size() == 42) ||
           holdsOneOf(word, {"EXAMPLE", "xxxxxx", "XXXXXX", "abcdefghijklm", "ABCDEFGHIJKLM"});
}

/// Where a public or encrypted block ends that begins with `rest`, or 0.
std::size_t harmlessBlock(std::string_view rest)
{
    auto end = absent;
    if (rest.starts_with("-----BEGIN ") && !rest.substr(0, 40).contains("PRIVATE") &&
        !rest.substr(0, 40).contains("Static"))
        end = rest.substr(0, 16 << 10).find("-----END ");
    else if (rest.starts_with("ENC["))
        end = rest.substr(0, 16 << 10).find(']');
    else if (rest.starts_with("ANSIBLE_VAULT"))
        end = std::min(rest.find_first_not_of("0123456789abcdef \r\n", rest.find('\n')), rest.size());
    return end == absent ? 0 : end;
}

class StrayFinder {
public:
    StrayFinder(std::string_view text, Reading reading) : m_text(text), m_reading(reading) {}

    std::vector<Span> run()
    {
        for (std::size_t at = 0; at < m_text.size(); ++at) {
            if (!isWordLetter(m_text[at]))
                continue;
            const auto start = at;
            at += harmlessBlock(m_text.substr(at));
            if (at != start)
                continue;
            while (at < m_text.size() && isWordLetter(m_text[at]))
                ++at;
            if (at - start >= shortestStray)
                readWord(start, at);
        }
        return std::move(m_found);
    }

private:
    void readWord(std::size_t start, std::size_t end)
    {
        const auto word = m_text.substr(start, end - start);
        const auto before = m_text.substr(0, start).substr(start - std::min(start, longestLookBack));
        const auto lead = before.substr(before.find_last_of(" \t\n\"'>(") + 1);
        if (isPublicByForm(word) || before.ends_with(";base64,"))
            return;
        if (!lead.contains("://") && !(lead.ends_with(':') && word.starts_with("//"))) {
            const auto top = word.substr(0, word.find('/', 1));
            const bool isPath =
                word.contains('/') && top.size() < word.size() &&
                (isOneOf(top, {"/Users", "/Volumes"}) || endsWithOneOf(lead, {".", "~", "}"}) ||
                 (top.size() > 3 && std::ranges::all_of(top.substr(1), isSmall)));
            if (!isPath)
                judge(start, end, before, false);
            return;
        }
        for (auto at = start; at < end;) {
            const auto slash = at + std::min(m_text.substr(at, end - at).find('/'), end - at);
            judge(at, slash, before, true);
            at = slash + 1;
        }
    }

    /// A file's name, a host's, or the name of a setting.
    static bool isNameBefore(std::string_view after)
    {
        const auto ending = after.substr(0, 24).substr(std::min<std::size_t>(after.size(), 1));
        const auto letters = std::ranges::find_if_not(ending, isSmall);
        return startsWithOneOf(after, {"\":", ": ", ":\n", " = "}) ||
               (after.starts_with('.') && letters - ending.begin() >= 2 &&
                (letters == ending.end() || !isAlphanumeric(*letters)));
    }

    void judge(std::size_t start, std::size_t end, std::string_view before, bool inAddress)
    {
        const bool strict = m_reading == Reading::Variables;
        const auto word = m_text.substr(start, end - start);
        const auto part = randomPartOf(word, strict ? shortestStray : 20);
        if (part.empty() || isNameBefore(m_text.substr(end)) || namesNoSecret(nameOver(before)))
            return;
        if (isUuid(part) || part.find_first_not_of(hexLetters) == absent) {
            const bool isWhole = !inAddress && part.size() == word.size() &&
                                 !endsWithOneOf(before, {"@", "#", ".", "{", "\\"});
            // Within something longer it pins a commit or an image, or tells a tenant.
            const bool pins = isUuid(part) ? !strict : part.size() >= 40 || !inAddress;
            if (m_reading == Reading::Manifest || (!isWhole && pins) || (!strict && part.size() < 32))
                return;
        }
        // With its padding, and the rest of what has dots or escapes in it.
        while (end < m_text.size() && (std::string_view("=%.~").contains(m_text[end]) ||
                                       (isWordLetter(m_text[end]) && (!inAddress || m_text[end] != '/'))))
            ++end;
        m_found.push_back({start, end - start});
    }

    std::string_view m_text;
    Reading m_reading;
    std::vector<Span> m_found;
};

} // namespace

std::vector<Span> findStrays(std::string_view text, Reading reading)
{
    return StrayFinder(text, reading).run();
}

} // namespace paddock::secret_scan
