#include "core/keys/values.h"

#include "core/keys/tokens.h"
#include "core/text/words.h"

#include <algorithm>
#include <cctype>

namespace paddock::keys {
namespace {

using WordList = std::initializer_list<std::string_view>;

constexpr std::string_view decimalDigits = "0123456789";

bool isOneOf(std::string_view word, WordList words)
{
    return std::ranges::find(words, word) != words.end();
}

bool endsWithOneOf(std::string_view word, WordList endings)
{
    return std::ranges::any_of(endings, [&](auto ending) { return word.ends_with(ending); });
}

bool holdsOneOf(std::string_view word, WordList parts)
{
    return std::ranges::any_of(parts, [&](auto part) { return word.contains(part); });
}

bool isCapital(char letter)
{
    return letter >= 'A' && letter <= 'Z';
}

bool isSmall(char letter)
{
    return letter >= 'a' && letter <= 'z';
}

/// In lower case, and without digits.
std::vector<std::string> wordsOfName(std::string_view name)
{
    std::string spaced;
    for (std::size_t at = 0; at < name.size(); ++at) {
        if (at > 0 && isCapital(name[at]) && isSmall(name[at - 1]))
            spaced += ' ';
        spaced += isCapital(name[at]) || isSmall(name[at]) ? name[at] : ' ';
    }
    return text::split(text::lowerAscii(spaced), ' ');
}

enum class Naming {
    Harmless,
    Possible, ///< Such as "token" or "STRIPE_KEY_LIVE", which name other things too.
    Key,
    Password, ///< People choose these, so they can be short and plain.
};

Naming namingOf(std::string_view name)
{
    const auto words = wordsOfName(name);
    if (words.empty())
        return Naming::Harmless;
    const auto& last = words.back();
    const auto lastTwo = (words.size() > 1 ? words[words.size() - 2] : "") + last;
    const bool isVariable = std::ranges::none_of(name, isSmall);
    const auto has = [&](WordList wanted) {
        return std::ranges::any_of(words, [&](const auto& word) { return isOneOf(word, wanted); });
    };
    if (endsWithOneOf(last, {"password", "passwd", "passphrase"}) ||
        (isOneOf(last, {"pass", "pwd", "pw"}) && !has({"proxy", "fastcgi", "uwsgi", "render", "old"})))
        return Naming::Password;
    if (has({"public", "pub", "publishable", "site", "page", "cache", "idempotency", "csrf"}) &&
        !has({"secret"}))
        return Naming::Harmless;
    if (endsWithOneOf(lastTwo,
                      {"apikey", "accesskey", "secretkey", "privatekey", "masterkey", "accountkey",
                       "encryptionkey", "authkey", "authtoken", "accesstoken", "apitoken", "refreshtoken",
                       "oauthtoken", "clientsecret", "apisecret", "appsecret", "jwtsecret", "authident"}) ||
        last == "authorization" || (isVariable && endsWithOneOf(last, {"token", "secret"})))
        return Naming::Key;
    if (isOneOf(last, {"id", "ids", "url", "uri", "name", "file", "path", "dir", "arn", "type", "fingerprint",
                       "sha", "digest", "checksum", "version", "endpoint", "domain", "host", "ref"}) ||
        (name.contains('.') && isOneOf(last, {"js", "mjs", "jsx", "ts", "tsx", "css", "map", "html", "json",
                                              "py", "rs", "go", "md", "png", "svg"})))
        return Naming::Harmless;
    if (has({"key", "keys"}) && !has({"secret", "private", "api"}))
        return (words.size() > 1 || isVariable) &&
                       !has({"primary", "foreign", "sort", "partition", "object", "row", "host", "gpg",
                             "hash", "project", "translation", "build", "signingkey"})
                   ? Naming::Possible
                   : Naming::Harmless;
    return has({"auth", "oauth", "pat", "pass", "cookie", "bearer", "key", "keys"}) ||
                   holdsOneOf(text::lowerAscii(name), {"token", "secret", "passw", "credential", "apikey"})
               ? Naming::Possible
               : Naming::Harmless;
}

/// A variable, a template, a call, or a value that is encrypted.
bool standsForAnother(std::string_view value)
{
    if (value.starts_with('$'))
        return value.size() < 2 || value[1] == '{' || value[1] == '(' ||
               std::ranges::all_of(
                   value.substr(1), [](char c) { return isCapital(c) || c == '_'; }) ||
               std::ranges::all_of(value.substr(1), [](char c) { return isSmall(c) || c == '_'; });
    const auto starts = {"{{",         "{env:",  "{file:",   "{cipher}", "<%",     "%(",           "#{",
                         "`",          "ENC[",   "ENC(",     "op://",    "vault:", "process.env.", "var.",
                         "env.",       "env:",   "secrets.", "!vault",   "!Ref",   "!Sub",         "!secret",
                         "os.environ", "local.", "data.",    "module.",  "arn:"};
    const auto encloses = [&](char open, char close) {
        return value.front() == open && value.back() == close;
    };
    return std::ranges::any_of(starts, [&](const char* start) { return value.starts_with(start); }) ||
           encloses('<', '>') || encloses('%', '%') || encloses('@', '@') || encloses('[', ']') ||
           (value.ends_with(')') && value.contains('(') && isSmall(value.front()));
}

bool isPathOrVersion(std::string_view value)
{
    const auto number = value.substr(std::min(value.find_first_not_of("^~<>=v "), value.size()));
    const auto dot = number.find_first_not_of(decimalDigits);
    const auto starts = {"./", "../", "~/", "npm:", "workspace:", "file:", "link:", "catalog:", "^", ">="};
    return (dot > 0 && dot < 5 && number[dot] == '.' && number.size() < 24) || value.contains("://") ||
           (value.starts_with('/') && !hasRandomRun(value, 12)) ||
           (!looksRandom(value) &&
            std::ranges::any_of(starts, [&](const char* start) { return value.starts_with(start); }));
}

/// What samples hold, the passwords that development databases come with, and words of a schema.
bool isBlankOrDefault(std::string_view value)
{
    const auto lower = text::lowerAscii(value);
    return lower.find_first_not_of(lower.front()) == std::string::npos || lower.starts_with("your") ||
           holdsOneOf(lower, {"example", "changeme", "change-me", "change_me", "changethis", "placeholder",
                              "dummy", "xxxx", "****", "...", "redacted", "replace", "-here", "_here"}) ||
           isOneOf(lower,
                   {"true",     "false",    "null",    "none",        "undefined",  "required", "optional",
                    "string",   "boolean",  "default", "disabled",    "enabled",    "latest",   "prompt",
                    "password", "postgres", "mysql",   "root",        "admin",      "secret",   "guest",
                    "test",     "testing",  "pass",    "redis",       "minioadmin", "android",  "changeit",
                    "todo",     "local",    "user",    "development", "keyring",    "hidden",   "write",
                    "read",     "inherit"});
}

/// Such as "Forgot your password?" or "Passwort", which translations have under the name "password".
bool isLabel(std::string_view value)
{
    if (value.find_first_of(decimalDigits) != std::string_view::npos && !value.contains(' '))
        return false;
    return static_cast<unsigned char>(value.front()) >= 0x80 ||
           (isCapital(value.front()) &&
            (value.contains(' ') || std::ranges::none_of(value.substr(1), [](char letter) {
                 return isCapital(letter) || std::ispunct(static_cast<unsigned char>(letter)) != 0;
             })));
}

} // namespace

bool mayNameSecret(std::string_view name)
{
    return name.size() > 1 &&
           holdsOneOf(text::lowerAscii(name), {"key", "token", "secret", "pass", "pw", "auth", "credential",
                                               "cookie", "bearer", "pat"});
}

bool isSecret(std::string_view name, std::string_view value, Reading reading)
{
    for (const std::string_view scheme : {"Bearer ", "Basic ", "token ", "Token "})
        if (value.starts_with(scheme) && !value.substr(scheme.size()).contains(' '))
            value.remove_prefix(scheme.size());
    if (const auto fallback = value.find(":-"); value.starts_with("${") && fallback != std::string_view::npos)
        value = value.substr(fallback + 2, value.find('}', fallback) - fallback - 2);
    if (value.size() < 4 || value.starts_with("= ") || standsForAnother(value))
        return false;
    // npm's own names for what it logs in with.
    if (reading == Reading::Settings && isOneOf(name, {"_auth", "_authToken", "_password"}))
        return !isBlankOrDefault(value) || looksRandom(value);
    const auto naming = namingOf(name);
    if (naming == Naming::Harmless || isPathOrVersion(value))
        return false;
    if (looksRandom(value))
        return true;
    if (reading != Reading::Settings || isBlankOrDefault(value))
        return false;

    const bool isNumber = value.find_first_not_of(decimalDigits) == std::string_view::npos;
    if (naming == Naming::Password)
        return isNumber ? value.size() >= 6 && wordsOfName(name).back() != "pass"
                        : std::ranges::none_of(name, isSmall) || !isLabel(value);
    if (value.size() < 8 || value.contains(' ') || isNumber)
        return false;
    // What only may name a key is believed if its value is no plain name.
    return naming == Naming::Key ||
           (endsWithOneOf(text::lowerAscii(name), {"token", "secret", "_key"}) && !value.contains('.') &&
            value.find_first_of(decimalDigits) != std::string_view::npos && value.size() >= 12);
}

} // namespace paddock::keys
