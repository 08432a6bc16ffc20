#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "core/setup/documents/document.h"
#include "core/setup/parsers/parsers.h"

#include <cctype>
#include <fnmatch.h>
#include <nlohmann/json.hpp>

namespace paddock::parsers {
namespace {

using jobs::FindRefused;

bool matchesName(const std::string& pattern, const std::string& name)
{
    return ::fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
}

/// The path of the first refused setting, or empty.
std::string refusedSetting(const FindRefused& rule, const Json& document)
{
    const Json flat = document.flatten();
    for (const auto& [pointer, value] : flat.items()) {
        std::string path = pointer.substr(std::min<std::size_t>(1, pointer.size()));
        if (std::ranges::any_of(rule.refuse, [&](const auto& one) { return matchesName(one, path); }) &&
            !(value.is_string() && std::ranges::count(rule.allow, path + '=' + value.get<std::string>()) > 0))
            return path;
    }
    return {};
}

/// A line with a quote may end a string of several lines, and YAML has more line ends than "\n".
bool isOnlyComment(std::string_view line)
{
    line = text::trim(line);
    return line.starts_with('#') && std::ranges::none_of(line, [](unsigned char byte) {
               return byte == '"' || byte == '\'' || byte == '\r' || byte > 127;
           });
}

/// Finds a refused name anywhere in the text, however the format nests, quotes or aliases it.
FindRefused::Reply refusedWord(const FindRefused& rule, std::string content, bool namesHaveEscapes)
{
    std::erase(content, '\0');
    bool mayBeQuoted = false;
    for (auto& line : text::split(content, '\n')) {
        if (isOnlyComment(line))
            continue;
        mayBeQuoted = mayBeQuoted || (namesHaveEscapes && line.contains('"'));
        for (auto at = line.find('\\'); at != std::string::npos; at = line.find('\\', at + 2))
            if (mayBeQuoted && (at + 1 == line.size() || std::string_view("xuU\r").contains(line[at + 1])))
                return {.hasEscape = true};
        std::ranges::replace_if(
            line, [](unsigned char byte) { return std::isalnum(byte) == 0 && byte != '_' && byte != '-'; },
            ' ');
        for (const auto& word : text::split(line, ' '))
            for (const auto& pattern : rule.refuse)
                if (matchesName(sys::baseName(pattern), word))
                    return {word.substr(0, FindRefused::longestSetting)};
    }
    return {};
}

} // namespace

FindRefused::Reply findRefused(const FindRefused& job)
{
    if (agents::formatOf(job.path))
        if (const auto document = agents::parseDocument(job.content, job.path))
            return {refusedSetting(job, *document).substr(0, FindRefused::longestSetting)};
    auto content = job.content;
    // The settings of a Markdown file are its front matter.
    if (job.path.ends_with(".md"))
        content.resize(content.substr(0, 8).contains("---")
                           ? std::min(content.size(), content.find("\n---", content.find("---")))
                           : 0);
    return refusedWord(job, std::move(content), !job.path.ends_with("/.env"));
}

Result<jobs::SyncSettings::Reply> syncSettings(const jobs::SyncSettings& job)
{
    const Json before = TRY(text::decodeJson(job.offeredBefore));
    const Json offered = TRY(text::decodeJson(job.offered));
    const Json forced = TRY(text::decodeJson(job.forced));
    const auto present = agents::parseDocument(job.content.value_or(""), job.path);
    Json document = present.value_or(Json::object());
    agents::followChanges(document, before, offered);
    agents::overlay(document, forced, agents::Lists::Extend);
    jobs::SyncSettings::Reply reply{job.content && present};
    if (document != present.value_or(Json::object()))
        reply.content = agents::writeDocument(document, job.path);
    return reply;
}

} // namespace paddock::parsers
