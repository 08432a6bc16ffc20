#include "core/base/text/words.h"
#include "core/setup/documents/document.h"
#include "core/setup/parsers/parsers.h"

#include <array>
#include <cctype>
#include <fnmatch.h>
#include <nlohmann/json.hpp>
#include <span>

namespace paddock::parsers {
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

Json moveLogin(Json& document, const std::vector<std::string>& keys)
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
EnvironmentLines splitEnvironment(const std::string& content, const std::vector<std::string>& keys)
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
        const bool named = std::ranges::any_of(keys, [&](const auto& key) { return matchesKey(key, name); });
        if (named && isMadeOf(name, "_") && isMadeOf(value, "_-.:/+=@~"))
            lines.login += name + '=' + std::string(value) + '\n';
        else
            lines.rest += line + '\n';
    }
    return lines;
}

} // namespace

jobs::TakeLogin::Reply takeLogin(const jobs::TakeLogin& job)
{
    const auto& [path, keys] = job.part;
    if (!agents::formatOf(path)) {
        auto lines = splitEnvironment(job.content, keys);
        return {std::move(lines.login), lines.rest.empty()};
    }
    auto document = agents::parseDocument(job.content, path);
    if (!document)
        return {};
    const Json login = moveLogin(*document, keys);
    return {login.is_null() ? "" : text::encodeJson(login), document->empty()};
}

// The login comes from another sandbox's worker, so it is picked out once more.
std::string putLogin(const jobs::PutLogin& job)
{
    const auto& [path, keys] = job.part;
    if (!agents::formatOf(path))
        return splitEnvironment(job.content, keys).rest + splitEnvironment(job.login, keys).login;
    Json document = agents::parseDocument(job.content, path).value_or(Json::object());
    moveLogin(document, keys);
    if (auto given = text::decodeJson(job.login); given && given->is_object())
        if (const Json added = moveLogin(*given, keys); !added.is_null())
            agents::overlay(document, added, agents::Lists::Replace);
    return document.empty() ? "" : agents::writeDocument(document, path);
}

std::string overlayLogin(const jobs::OverlayLogin& job)
{
    const auto chosen = text::decodeJson(takeLogin({job.part, job.content}).login.value_or(""));
    if (!chosen)
        return job.login;
    Json both = text::decodeJson(job.login).value_or(Json::object());
    agents::overlay(both, *chosen, agents::Lists::Replace);
    return text::encodeJson(both);
}

bool isJsonObject(const jobs::IsJsonObject& job)
{
    return text::decodeJson(job.content).value_or(Json()).is_object();
}

} // namespace paddock::parsers
