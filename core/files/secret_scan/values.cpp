#include "core/files/secret_scan/values.h"

#include "core/base/text/words.h"
#include "core/files/secret_scan/tokens.h"
#include "core/files/secret_scan/word_lists.h"

#include <algorithm>
#include <cctype>

namespace paddock::secret_scan {
namespace {

constexpr std::string_view decimalDigits = "0123456789";

enum class Naming {
    Harmless,
    Mention,  ///< Such as "forgot_password": only a random value counts.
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
    const auto has = [&](WordList wanted) { return sharesWord(words, wanted); };
    // A page, a button, or a secret that is kept elsewhere.
    if (!isVariable && words.size() > 1 &&
        isOneOf(words.front(), {"forgot", "forgotten", "reset", "change", "show", "hide", "enter", "invalid",
                                "wrong", "existing"}))
        return Naming::Mention;
    if (endsWithOneOf(last, {"password", "passwd", "passphrase", "requirepass", "masterauth"}) ||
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
    const auto top = value.substr(0, value.find('/', 1));
    return (dot > 0 && dot < 5 && dot + 1 < number.size() && number[dot] == '.' && number.size() < 24 &&
            (isDigit(number[dot + 1]) || number.substr(dot + 1) == "x")) ||
           value.contains("://") ||
           (value.starts_with('/') && !hasRandomRun(value, 12) &&
            (isOneOf(top, {"/Users", "/Volumes"}) || std::ranges::all_of(top.substr(1), isSmall))) ||
           (!looksRandom(value) &&
            startsWithOneOf(value,
                            {"./", "../", "~/", "npm:", "workspace:", "file:", "link:", "catalog:", ">="}));
}

/// What samples hold, the passwords that development databases come with, and words of a schema.
bool isBlankOrDefault(std::string_view value)
{
    const auto lower = text::lowerAscii(value);
    return lower.find_first_not_of(lower.front()) == std::string::npos ||
           startsWithOneOf(lower, {"your-", "your_", "your "}) ||
           (lower.starts_with("your") &&
            endsWithOneOf(lower, {"password", "pass", "key", "token", "secret", "here"})) ||
           holdsOneOf(lower, {"example", "changeme", "change-me", "change_me", "changethis", "placeholder",
                              "dummy", "xxxx", "****", "...", "redacted", "replace", "-here", "_here"}) ||
           isOneOf(lower,
                   {"true",     "false",    "null",    "none",        "undefined",  "required", "optional",
                    "string",   "boolean",  "default", "disabled",    "enabled",    "latest",   "prompt",
                    "password", "postgres", "mysql",   "root",        "admin",      "secret",   "guest",
                    "test",     "testing",  "pass",    "redis",       "minioadmin", "android",  "changeit",
                    "todo",     "local",    "user",    "development", "keyring",    "hidden",   "write",
                    "read",     "inherit",  "passed",  "failed",      "skipped"});
}

/// Such as "Forgot your password?" or "Passwort", which forms have under the name "password".
bool isLabel(std::string_view value)
{
    const bool isPhrase = value.contains(' ');
    if (!isPhrase && value.find_first_of("0123456789!@#$%&*_") != std::string_view::npos)
        return false;
    const auto lower = text::lowerAscii(value);
    const WordList translations{"password", "passwort",    "kennwort", "mot de passe", "contraseña",
                                "senha",    "wachtwoord",  "lösenord", "hasło",        "heslo",
                                "salasana", "adgangskode", "passord",  "parola"};
    if (std::ranges::none_of(lower, isSmall))
        return std::ranges::all_of(value,
                                   [](char c) { return c == ' ' || static_cast<unsigned char>(c) >= 0x80; });
    if (!isPhrase)
        return isOneOf(lower, translations) || isOneOf(lower, {"confirm", "confirmation"});
    return holdsOneOf(lower, translations) || endsWithOneOf(value, {"?", ":"}) ||
           sharesWord(wordsOfName(lower), {"see", "ask", "enter", "your", "must", "should", "required",
                                           "invalid", "please", "characters", "same", "stored"});
}

/// The name of a type, a route or an entry, such as "AccessTokenType", "auth/forgot" or "postgres-password".
bool isIdentifier(std::string_view name, std::string_view value)
{
    const bool hasVersion = value.size() > 2 && isDigit(value.back()) && value[value.size() - 2] == 'V';
    value.remove_suffix(hasVersion ? 2 : 0);
    if (!std::ranges::all_of(
            value, [](char c) { return isSmall(c) || isCapital(c) || c == '-' || c == '_' || c == '/'; }))
        return false;
    const bool hasCapital = std::ranges::any_of(value, isCapital);
    if (value.contains('/'))
        return !hasCapital && (name == "pwd" || holdsOneOf(value, {"auth", "passw", "login", "token"}));
    const auto words = wordsOfName(value);
    if (words.size() < 2)
        return false;
    if (name.ends_with("Key") && isOneOf(words.back(), {"password", "token"}))
        return true;
    return hasCapital &&
           (isOneOf(words.back(), {"type", "auth", "scheme", "input", "field", "request", "response"}) ||
            words == wordsOfName(name) || (hasVersion && isOneOf(words.back(), {"token", "key"})));
}

} // namespace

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
    if (reading <= Reading::Notes && isOneOf(name, {"_auth", "_authToken", "_password"}))
        return !isBlankOrDefault(value) || looksRandom(value);
    const auto naming = namingOf(name);
    if (naming == Naming::Harmless || isPathOrVersion(value) || (name == "PWD" && value.starts_with('/')))
        return false;
    const bool strict = reading == Reading::Variables || std::ranges::none_of(name, isSmall);
    if (!strict && isIdentifier(name, value))
        return false;
    if (looksRandom(value))
        return true;
    if (reading > Reading::Notes || naming == Naming::Mention || isBlankOrDefault(value))
        return false;
    if (!strict && reading == Reading::Notes && value.contains(' '))
        return false;

    const bool isNumber = value.find_first_not_of(decimalDigits) == std::string_view::npos;
    if (naming == Naming::Password)
        return isNumber ? value.size() >= 6 && wordsOfName(name).back() != "pass" : strict || !isLabel(value);
    if (value.size() < 8 || value.contains(' ') || isNumber)
        return false;
    // What only may name a key is believed if its value is no plain name.
    return naming == Naming::Key ||
           (endsWithOneOf(text::lowerAscii(name), {"token", "secret", "_key"}) && !value.contains('.') &&
            value.find_first_of(decimalDigits) != std::string_view::npos && value.size() >= 12);
}

} // namespace paddock::secret_scan
