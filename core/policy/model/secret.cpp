#include "core/policy/model/secret.h"

#include "core/base/digest/sha256.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/policy/model/key_readers.h"
#include "core/policy/model/keys.h"

#include <algorithm>
#include <charconv>
#include <ctime>
#include <fmt/format.h>

namespace paddock::policy {
namespace {

constexpr std::string_view lettersAndDigits =
    "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
constexpr std::size_t fewestFilled = 16;
constexpr std::size_t longestPlaceholder = 512;
constexpr std::size_t longestSecretName = 128;
constexpr std::size_t mostSecretHosts = 64;

bool isMadeOf(std::string_view text, std::string_view others)
{
    return !text.empty() && std::ranges::all_of(text, [&](char letter) {
        return lettersAndDigits.contains(letter) || others.contains(letter);
    });
}

Result<> checkSecretVariable(std::string_view name)
{
    if (!isMadeOf(name, "_") || (name[0] >= '0' && name[0] <= '9') || name.size() > longestSecretName)
        return refuse("expected the name of a variable, such as GITHUB_TOKEN, without a $");
    return {};
}

/// No message repeats `from`: a user who has misunderstood may have put the value there.
Result<> checkSecretSource(const Secret& secret)
{
    if (secret.from.starts_with("env:"))
        return checkSecretVariable(secret.sourceName());
    if (secret.from.starts_with("keyring:"))
        return checkKeyringName(secret.sourceName());
    if (secret.from.starts_with("command:") && !text::trim(secret.sourceName()).empty())
        return {};
    return refuse("write \"env:NAME\", \"keyring:NAME\" or \"command:LINE\", and never the value itself");
}

/// "2027-01-31" or "2027-01-31T18:00:00Z".
std::optional<std::int64_t> parseExpiryDate(const std::string& text)
{
    for (const char* format : {"%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d"}) {
        std::tm parts{};
        const char* end = ::strptime(text.c_str(), format, &parts);
        const int day = parts.tm_mday;
        const std::int64_t seconds = ::timegm(&parts);
        if (end && *end == '\0' && parts.tm_mday == day && seconds > 0)
            return seconds * 1000;
    }
    return std::nullopt;
}

Result<> checkSecretExpiry(const std::string& expires)
{
    if (expires.empty() || parseExpiryDate(expires) ||
        text::parseDuration(expires).value_or(std::chrono::milliseconds()).count() > 0)
        return {};
    return refuse(fmt::format("{} is neither a time such as \"1h\" nor a date such as \"2027-01-31\"",
                              inQuotes(expires)));
}

Result<> within(std::string_view field, const Result<>& result)
{
    return result ? result : fail(result.error().during(field));
}

Result<> checkSecretField(const Input& field)
{
    TRY(checkPartName("secrets", field));
    const bool isFlag = field.name == "optional" || field.name == "ask" || field.name == "plain";
    const auto type = isFlag                  ? Input::Type::Boolean
                      : field.name == "hosts" ? Input::Type::List
                                              : Input::Type::String;
    if (field.type != type)
        return refuse(
            fmt::format("{}: expected {}, not {}", field.name, describe(type), describe(field.type)));
    for (const auto& host : field.children)
        if (host.type != Input::Type::String)
            return refuse(fmt::format("hosts: expected strings in quotes, not {}", describe(host.type)));
    return {};
}

std::string secretSentence(const Secret& secret)
{
    const std::string hosts = text::join(secret.hostNames(), ", ");
    std::string sentence = secret.ask ? "If it asks and you agree, the sandbox" : "The sandbox";
    if (secret.plain)
        sentence += fmt::format(" may READ {} as {}, and send it to any host that it can reach{}.",
                                secret.sourceInWords(), secret.env,
                                hosts.empty() ? "" : ". It may connect to " + hosts);
    else
        sentence += fmt::format(" may connect to {} and use {} there, as {}, without seeing it.", hosts,
                                secret.sourceInWords(), secret.env);
    if (secret.source() == Secret::Source::Command)
        sentence += " That command runs on your computer, outside the sandbox.";
    if (!secret.expires.empty())
        sentence += fmt::format(" This ends {} {}.", parseExpiryDate(secret.expires) ? "on" : "after",
                                text::visible(secret.expires));
    return sentence;
}

} // namespace

Secret::Source Secret::source() const
{
    if (from.starts_with("keyring:"))
        return Source::Keyring;
    return from.starts_with("command:") ? Source::Command : Source::Environment;
}

std::string Secret::sourceName() const
{
    return from.substr(from.find(':') + 1);
}

std::int64_t Secret::endsAt(std::int64_t now) const
{
    if (expires.empty())
        return 0;
    if (const auto date = parseExpiryDate(expires))
        return *date;
    return now + text::parseDuration(expires).value_or(std::chrono::milliseconds()).count();
}

std::string Secret::sourceInWords() const
{
    if (source() == Source::Environment)
        return "your variable " + sourceName();
    return (source() == Source::Keyring ? "your keyring's " : "the output of the command ") +
           inQuotes(sourceName());
}

std::vector<std::string> Secret::hostNames() const
{
    std::vector<std::string> names;
    names.reserve(hosts.size());
    for (const auto& host : hosts)
        names.push_back(host.text());
    return names;
}

Result<> checkKeyringName(std::string_view name)
{
    if (!isMadeOf(name, "_-./@") || name.starts_with('-') || name.size() > longestSecretName)
        return refuse("a name in the keyring has up to 128 letters, digits and _-./@, such as github");
    return {};
}

Result<> checkSecret(const Secret& secret)
{
    TRY(within("env", checkSecretVariable(secret.env)));
    TRY(within("from", checkSecretSource(secret)));
    TRY(within("expires", checkSecretExpiry(secret.expires)));
    if (secret.hosts.empty() && !secret.plain)
        return refuse("name the hosts that may get it, as in hosts = [\"api.github.com\"]");
    if (secret.hosts.size() > mostSecretHosts)
        return fail(Error::Code::Limit, "a secret has at most 64 hosts");
    for (const auto& host : secret.hosts)
        if (host.text().contains('/'))
            return refuse(fmt::format("hosts: {} is a range; name each host", inQuotes(host.text())));
    if (secret.plain && (secret.ask || !secret.expires.empty() || !secret.shape.empty()))
        return refuse("a plain secret has no placeholder and cannot be taken back, so it takes no "
                      "ask, expires or shape");
    if (!secret.shape.empty())
        TRY(fillShape(secret.shape, {}));
    return {};
}

Result<Secret> parseSecret(const Input& table)
{
    for (const auto& field : table.children)
        TRY(checkSecretField(field));
    const Input absent;
    const auto field = [&](std::string_view name) -> const Input& {
        const Input* found = table.child(name);
        return found ? *found : absent;
    };
    Secret secret{.env = field("env").text,
                  .from = table.child("from") ? field("from").text : "env:" + field("env").text,
                  .expires = field("expires").text,
                  .optional = field("optional").flag,
                  .ask = field("ask").flag,
                  .plain = field("plain").flag,
                  .shape = field("shape").text};
    for (const auto& host : field("hosts").children)
        secret.hosts.push_back(TRY(parseHostRule(host.text)));
    TRY(checkSecret(secret));
    return secret;
}

Result<std::string> fillShape(std::string_view shape, std::string_view seed)
{
    const auto invalid =
        refuse("shape: write letters, digits and _-.: with {N} for N letters and digits or {Nx} "
               "for hexadecimal ones, as in \"ghp_{36}\"; fill in at least 16, of at most 512");
    std::string result;
    std::size_t filled = 0;
    while (!shape.empty()) {
        if (isMadeOf(shape.substr(0, 1), "_-.:")) {
            result += shape.front();
            shape.remove_prefix(1);
            continue;
        }
        std::size_t count = 0;
        const char* end = std::from_chars(shape.begin() + 1, shape.end(), count).ptr;
        const std::string_view rest(end, shape.end());
        const bool hex = rest.starts_with("x}");
        if (shape.front() != '{' || count == 0 || count > longestPlaceholder ||
            !(hex || rest.starts_with('}')))
            return invalid;
        for (; count > 0 && result.size() <= longestPlaceholder; --count, ++filled) {
            const auto digest = digest::sha256(fmt::format("{} {}", filled, seed));
            result += lettersAndDigits[std::stoul(digest.substr(0, 7), nullptr, 16) %
                                       (hex ? 16 : lettersAndDigits.size())];
        }
        shape = rest.substr(hex ? 2 : 1);
    }
    if (filled < fewestFilled || result.size() > longestPlaceholder)
        return invalid;
    return result;
}

Result<Meaning> readSecret(const Input& input)
{
    const auto secret = TRY(parseSecret(input));
    std::string shown = secret.env + " from " + text::visible(secret.from);
    if (!secret.hosts.empty())
        shown += " for " + text::join(secret.hostNames(), ", ");
    if (!secret.expires.empty())
        shown += ", expires " + text::visible(secret.expires);
    if (secret.ask)
        shown += ", on request";
    if (secret.plain)
        shown += " (plain: the sandbox can read it)";
    return Meaning{
        shown,
        {secretSentence(secret), Permission::Effect::Widens},
        [secret](Policy& policy, const Origin& origin) { policy.secrets.push_back({secret, origin}); },
        secret.env};
}

} // namespace paddock::policy
