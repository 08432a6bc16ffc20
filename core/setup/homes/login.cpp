#include "core/setup/homes/login.h"

#include "core/base/text/words.h"
#include "core/isolation/rootfs/catalogue.h"
#include "core/isolation/rootfs/environment.h"
#include "core/setup/agents/document.h"

#include <algorithm>
#include <array>
#include <fnmatch.h>
#include <nlohmann/json.hpp>
#include <span>

namespace paddock::homes {
namespace {

bool matchesKey(const std::string& pattern, const std::string& name)
{
    return !name.contains('\0') && ::fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
}

/// An agent may put its account's name or address into its prompt, so no sentence counts as a login.
bool isOneWord(const Json& value)
{
    const std::string text = value.is_string() ? value.get<std::string>() : text::encodeJson(value);
    return std::ranges::all_of(text,
                               [](char letter) { return letter > ' ' && letter <= '~' && letter != '\\'; });
}

/// Moves what the pattern's parts match out of `document`, and the tables that this leaves empty.
void moveKeys(Json& document, std::span<const std::string> parts, Json& into)
{
    static const std::array<std::string, 1> everything{"*"};
    const auto equals = parts[0].find('=');
    for (auto entry = document.begin(); entry != document.end();) {
        Json taken;
        if (matchesKey(parts[0].substr(0, equals), entry.key()) && isOneWord(entry.key())) {
            if (entry->is_object() && equals == std::string::npos)
                moveKeys(*entry, parts.size() > 1 ? parts.subspan(1) : everything, taken);
            else if (parts.size() == 1 && !entry->is_null() && isOneWord(*entry) &&
                     (equals == std::string::npos || *entry == parts[0].substr(equals + 1)))
                taken = std::exchange(*entry, Json());
        }
        if (!taken.is_null())
            agents::overlay(into[entry.key()], taken, agents::Lists::Replace);
        entry = !taken.is_null() && entry->empty() ? document.erase(entry) : std::next(entry);
    }
}

Json moveLogin(Json& document, const agents::Words& keys)
{
    Json login;
    for (const auto& pattern : keys)
        if (const auto parts = text::split(pattern, '/'); !parts.empty())
            moveKeys(document, parts, login);
    return login;
}

struct EnvironmentLines {
    std::string login;
    std::string rest;
};

/// The login's lines are written anew from a name and a plain value, so no reader finds more in them.
EnvironmentLines splitEnvironment(const std::string& content, const agents::Words& keys)
{
    const auto isMadeOf = [](std::string_view word, std::string_view signs) {
        return !word.empty() && std::ranges::all_of(word, [&](char letter) {
            return std::isalnum(static_cast<unsigned char>(letter)) != 0 || signs.contains(letter);
        });
    };
    EnvironmentLines lines;
    for (const auto& line : text::split(content, '\n')) {
        std::string_view assignment = text::trim(line);
        if (assignment.starts_with("export "))
            assignment.remove_prefix(7);
        const auto equals = std::min(assignment.find('='), assignment.size());
        const std::string name(text::trim(assignment.substr(0, equals)));
        auto value = text::trim(assignment.substr(std::min(equals + 1, assignment.size())));
        if (value.size() > 1 && value.front() == value.back() && (value[0] == '"' || value[0] == '\''))
            value = value.substr(1, value.size() - 2);
        const bool named =
            keys.empty() ? rootfs::looksSecret(name)
                         : std::ranges::any_of(keys, [&](const auto& key) { return matchesKey(key, name); });
        if (named && isMadeOf(name, "_") && isMadeOf(value, "_-.:/+=@~"))
            lines.login += name + '=' + std::string(value) + '\n';
        else
            lines.rest += line + '\n';
    }
    return lines;
}

} // namespace

std::optional<std::string> Login::takeFrom(const std::string& content) const
{
    if (isWholeFile())
        return content;
    if (!agents::formatOf(path))
        return splitEnvironment(content, keys).login;
    auto document = agents::parseDocument(content, path);
    if (!document)
        return std::nullopt;
    const Json login = moveLogin(*document, keys);
    return login.is_null() ? "" : text::encodeJson(login);
}

std::string Login::putInto(const std::string& content, const std::string& login) const
{
    if (isWholeFile())
        return login;
    if (!agents::formatOf(path))
        return splitEnvironment(content, keys).rest + login;
    Json document = agents::parseDocument(content, path).value_or(Json::object());
    moveLogin(document, keys);
    if (const auto added = text::decodeJson(login); added && added->is_object())
        agents::overlay(document, *added, agents::Lists::Replace);
    return document.empty() ? "" : agents::writeDocument(document, path);
}

bool Login::isAllOf(const std::string& content) const
{
    return takeFrom(content) && putInto(content, "").empty();
}

std::vector<Login> loginsOfProfiles(const std::string& configFolder, const sys::Caller& inside)
{
    std::map<std::string, Login> found;
    const auto add = [&](const std::string& named) -> Login* {
        std::string path = rootfs::expandPath(inside, named);
        while (path.ends_with('/'))
            path.pop_back();
        if (path.empty() || (path + '/').contains("/../"))
            return nullptr;
        return &found.try_emplace(path, Login{path, {}, named.ends_with('/')}).first->second;
    };
    for (const auto& id : agents::profileIds(configFolder)) {
        const auto profile = agents::findProfile(configFolder, id);
        if (!profile)
            continue;
        std::ranges::for_each(profile->logins, add);
        for (const auto& [named, keys] : profile->loginKeys)
            if (auto* login = add(named))
                login->keys.insert(login->keys.end(), keys.begin(), keys.end());
    }
    std::vector<Login> logins;
    logins.reserve(found.size());
    for (auto& [path, login] : found)
        logins.push_back(std::move(login));
    return logins;
}

} // namespace paddock::homes
