#include "core/network/http/credentials.h"

#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/network/http/path.h"

#include <algorithm>

namespace paddock::http {
namespace {

using Secrets = std::vector<const Secret*>;

/// Shorter words beside a placeholder are taken for a scheme or a user's name.
constexpr std::size_t shortestKey = 20;
constexpr std::string_view keyEndings[] = {"authorization", "apikey",         "authtoken", "authkey",
                                           "accesstoken",   "privatetoken",   "apitoken",  "jobtoken",
                                           "secretkey",     "subscriptionkey"};

bool namesKey(std::string_view name)
{
    std::string letters = text::lowerAscii(name);
    std::erase_if(letters, [](char letter) { return letter == '-' || letter == '_'; });
    return std::ranges::any_of(keyEndings,
                               [&](std::string_view ending) { return letters.ends_with(ending); });
}

bool replaceAll(std::string& text, const std::string& from, const std::string& to)
{
    std::string replaced;
    std::size_t done = 0;
    for (std::size_t at = 0; !from.empty() && (at = text.find(from, done)) != std::string::npos;
         done = at + from.size())
        replaced.append(text, done, at - done).append(to);
    if (done > 0)
        text = replaced + text.substr(done);
    return done > 0;
}

/// "user:password", if the value is Basic credentials.
std::optional<std::string> decodeBasic(std::string_view value)
{
    if (text::lowerAscii(value.substr(0, 6)) != "basic ")
        return std::nullopt;
    return text::fromBase64(text::trim(value.substr(6)));
}

std::vector<std::string> wordsIn(std::string text)
{
    std::ranges::replace_if(text, [](char byte) { return std::string_view("\t,;:=\"").contains(byte); }, ' ');
    return text::split(text, ' ');
}

/// Whether a word begins as the provider's keys do, and is as long.
bool looksLikeSibling(std::string_view word, const Secrets& secrets)
{
    return word.size() >= shortestKey && std::ranges::any_of(secrets, [&](const Secret* secret) {
               return word.size() == secret->placeholder.size() &&
                      word.starts_with(std::string_view(secret->placeholder).substr(0, 4));
           });
}

bool holdsForeignKey(std::string_view name, const std::string& value, const Secrets& secrets)
{
    const auto basic = decodeBasic(value);
    std::string rest = basic.value_or(value);
    bool hasOurs = false;
    for (const Secret* secret : secrets)
        hasOurs = replaceAll(rest, secret->placeholder, " ") || hasOurs;
    const auto words = wordsIn(rest);
    if (std::ranges::any_of(words, [&](const auto& word) { return looksLikeSibling(word, secrets); }))
        return true;
    if (!namesKey(name))
        return false;
    // Some clients send a scheme with nothing after it.
    if (!hasOurs)
        return !words.empty() && text::lowerAscii(text::trim(rest)) != "bearer";
    // The user of Basic credentials can be an address or an account's long id.
    return !basic && std::ranges::any_of(words, [](const auto& word) { return word.size() >= shortestKey; });
}

/// A server may call such an address, redirect to it or name a file by it, and so pass the value on.
bool isAddressOrPath(std::string_view name, std::string value, const Secret& secret)
{
    if (namesKey(name) || text::lowerAscii(name) == "cookie")
        return false;
    value = percentDecode(value);
    replaceAll(value, secret.placeholder, " ");
    return percentDecode(value).contains('/');
}

bool putInField(Field& field, const Secret& secret)
{
    if (auto basic = decodeBasic(field.value);
        basic && replaceAll(*basic, secret.placeholder, secret.value)) {
        field.value = "Basic " + text::toBase64(*basic);
        return true;
    }
    return field.value.contains(secret.placeholder) && !isAddressOrPath(field.name, field.value, secret) &&
           replaceAll(field.value, secret.placeholder, secret.value);
}

bool putInQuery(std::string& query, const Secret& secret)
{
    const std::string encoded = percentEncode(secret.value);
    const std::string encodedPlaceholder = percentEncode(secret.placeholder);
    std::string replaced;
    bool found = false;
    for (std::size_t at = 0; at < query.size();) {
        // Each parameter keeps the ? or & before it.
        std::string parameter = query.substr(at, query.find('&', at + 1) - at);
        at += parameter.size();
        const std::string name = percentDecode(parameter.substr(0, parameter.find('=')));
        if (!isAddressOrPath(name, parameter, secret)) {
            found = replaceAll(parameter, secret.placeholder, encoded) || found;
            found = replaceAll(parameter, encodedPlaceholder, encoded) || found;
        }
        replaced += parameter;
    }
    query = std::move(replaced);
    return found;
}

} // namespace

std::optional<std::string> findForeignKey(const Head& request, const Secrets& secrets)
{
    for (const auto& [name, value] : request.fields)
        if (holdsForeignKey(name, value, secrets))
            return "the " + name + " header";
    if (const auto mark = request.target.find('?'); mark != std::string::npos)
        for (const auto& parameter : text::split(request.target.substr(mark + 1), '&')) {
            const auto equals = parameter.find('=');
            const std::string name = percentDecode(parameter.substr(0, equals));
            if (equals != std::string::npos &&
                holdsForeignKey(name, percentDecode(parameter.substr(equals + 1)), secrets))
                return "the parameter " + text::visible(name.substr(0, 100));
        }
    return std::nullopt;
}

Secrets putSecretsIn(Head& request, const Secrets& secrets)
{
    const auto mark = std::min(request.target.find('?'), request.target.size());
    std::string query = request.target.substr(mark);
    Secrets used;
    for (const Secret* secret : secrets) {
        bool found = putInQuery(query, *secret);
        for (auto& field : request.fields)
            found = putInField(field, *secret) || found;
        if (found)
            used.push_back(secret);
    }
    request.target = request.target.substr(0, mark) + query;
    return used;
}

} // namespace paddock::http
