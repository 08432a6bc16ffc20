#include "core/setup/agents/key_finder.h"

#include "core/base/text/words.h"
#include "core/files/secret_scan/tokens.h"
#include "core/isolation/rootfs/environment.h"
#include "core/isolation/rootfs/urls.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace paddock::agents {
namespace {

using Endings = std::initializer_list<std::string_view>;

constexpr std::size_t shortestKey = 8;

bool endsInAny(std::string_view name, Endings endings)
{
    const std::string lower = text::lowerAscii(name);
    return std::ranges::any_of(endings, [&](std::string_view ending) { return lower.ends_with(ending); });
}

bool namesKey(std::string_view name)
{
    return endsInAny(name,
                     {"apikey", "api_key", "api-key", "accesskey", "access_key", "access-key", "privatekey",
                      "private_key", "secretkey", "secret_key", "secret-key", "token", "secret", "password",
                      "passwd", "passphrase", "credentials", "authorization", "cookie"});
}

/// Such as "${TOKEN}", "Bearer $TOKEN" or "{env:TOKEN}". A default, as in "${TOKEN:-abc}", may be a key.
bool isReference(std::string_view value)
{
    if (value.starts_with("Bearer "))
        value.remove_prefix(7);
    return (value.starts_with('$') || value.starts_with("{env:") || value.starts_with("{file:")) &&
           !value.contains(":-") && !value.contains(' ') && value.find('$', 1) == std::string_view::npos;
}

bool hasIssuedToken(std::string_view content)
{
    return !secret_scan::findTokens(content).empty() || content.contains("PRIVATE KEY-----\n") ||
           content.contains("PRIVATE KEY-----\\n");
}

/// Whether text such as `token: abc` or `API_KEY="abc"` gives a value of at least that length.
bool assignsKey(std::string_view content, std::size_t shortest)
{
    for (std::size_t at = 0; (at = content.find_first_of(":=", at)) != std::string_view::npos; ++at) {
        auto name = content.substr(at - std::min<std::size_t>(at, 40), std::min<std::size_t>(at, 40));
        name = name.substr(0, name.find_last_not_of("\"' ") + 1);
        if (!namesKey(name))
            continue;
        auto value = content.substr(at + 1, 200);
        value.remove_prefix(std::min(value.find_first_not_of("\"' \r\n-"), value.size()));
        value = value.substr(0, value.find_first_of("\"',\r\n"));
        if (value.size() >= shortest && !isReference(value) &&
            !std::string_view("^~<>*{[").contains(value.front()) && !value.starts_with("${{"))
            return true;
    }
    return false;
}

/// Variables and headers can hold a key under any name, so only what plainly is none is kept.
bool isHarmlessVariable(const std::string& name, const std::string& value)
{
    if (rootfs::looksSecret(name) || endsInAny(name, {"pass", "pwd", "pin", "auth"}))
        return endsInAny(name, {"tokens"}) && value.find_first_not_of("0123456789") == std::string::npos;
    return value.size() < 6 || endsInAny(value, {"false"}) || value.starts_with('/') ||
           value.starts_with('~') || value.starts_with("http") ||
           endsInAny(name,
                     {"model", "region", "level", "_env", "mode", "_ms", "timeout", "lang", "content-type"});
}

} // namespace

KeyFinder::KeyFinder(const sys::Environment& environment)
{
    for (const auto& [name, value] : environment)
        if (value.size() >= shortestKey && rootfs::looksSecret(name) && !value.starts_with('/'))
            m_known.push_back(value);
}

bool KeyFinder::textHasKey(std::string_view content) const
{
    return hasIssuedToken(content) ||
           std::ranges::any_of(m_known, [&](const std::string& key) { return content.contains(key); });
}

bool KeyFinder::fileHasKey(const std::string& name, std::string_view content) const
{
    const bool isSettings =
        endsInAny(name, {".json", ".jsonc", ".toml", ".yml", ".yaml", ".ini", ".conf", ".env"});
    return textHasKey(content) || (isSettings && assignsKey(content, shortestKey));
}

bool KeyFinder::valueHasKey(const std::string& value) const
{
    const auto bearer = value.find("Bearer ");
    const bool isPath = value.starts_with('/') && !value.contains(' ');
    return textHasKey(value) || assignsKey(value, 1) || (!isPath && secret_scan::hasRandomRun(value, 20)) ||
           rootfs::withoutCredentials(value) != value ||
           (bearer != std::string::npos && !value.substr(bearer + 7).starts_with('$') && !isReference(value));
}

bool KeyFinder::launchHasKey(const Json& value) const
{
    if (!value.is_object())
        return false;
    for (const char* field : {"command", "args", "url", "httpUrl", "baseURL", "base_url"}) {
        const auto found = value.find(field);
        if (found == value.end() || found->is_object())
            continue;
        const std::string line = found->is_string() ? found->get<std::string>() : "";
        std::string before;
        for (const Json& element : found->is_array() ? *found : Json(text::split(line, ' '))) {
            const std::string word = element.is_string() ? element.get<std::string>() : "";
            const bool named = before.starts_with('-') && (namesKey(before) || before == "--key");
            if (valueHasKey(word) || (named && !isReference(word)))
                return true;
            before = word;
        }
        if (valueHasKey(line))
            return true;
    }
    return false;
}

bool KeyFinder::isKey(const std::string& table, const std::string& name, const Json& value) const
{
    if (!value.is_string())
        return launchHasKey(value);
    const auto& word = value.get_ref<const std::string&>();
    if (word.empty() || isReference(word))
        return false;
    if (table != "env_http_headers" && endsInAny(table, {"env", "environment", "headers"}))
        return !isHarmlessVariable(name, word) || valueHasKey(word);
    return namesKey(name) || valueHasKey(word);
}

void KeyFinder::strip(Json& value, const std::string& table, const std::string& path, Words& removed) const
{
    for (auto item = value.begin(); item != value.end();) {
        const std::string name = value.is_object() ? item.key() : "";
        // A name may itself be the key, and is not repeated to the user then.
        const bool nameIsKey = textHasKey(name);
        const std::string inner = name.empty() || nameIsKey ? path : path + (path.empty() ? "" : ".") + name;
        if (nameIsKey || isKey(table, name, *item)) {
            removed.push_back(name.empty() || nameIsKey ? "an item of " + inner : inner);
            item = value.erase(item);
            continue;
        }
        if (item->is_structured())
            strip(*item, name, inner, removed);
        ++item;
    }
}

Words KeyFinder::strip(Json& settings) const
{
    Words removed;
    strip(settings, "", "", removed);
    return removed;
}

} // namespace paddock::agents
