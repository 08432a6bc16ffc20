#include "core/setup/agents/reports.h"

#include "core/base/text/words.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace paddock::agents {
namespace {

constexpr int deepestField = 4;
constexpr std::size_t longestId = 100;

/// By their paths, and as far as the JSON is valid.
std::map<std::string, std::string> stringsOf(std::string_view json)
{
    using Event = nlohmann::json::parse_event_t;
    std::map<std::string, std::string> strings;
    Words path;
    const auto note = [&](int depth, Event event, nlohmann::json& parsed) {
        if (depth > deepestField)
            return false;
        if (event == Event::key) {
            path.resize(depth);
            path.back() = parsed.get<std::string>().substr(0, longestId);
        } else if (event == Event::value && parsed.is_string()) {
            path.resize(depth);
            strings.emplace(text::join(path, "/"), parsed.get<std::string>());
        }
        return true;
    };
    std::ignore = nlohmann::json::parse(json, note, false);
    return strings;
}

bool isId(const std::string& word)
{
    const auto isPart = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == '-' || letter == '_';
    };
    return word.size() <= longestId && !word.starts_with('-') && std::ranges::all_of(word, isPart);
}

} // namespace

Report readReport(const ReportFields& fields, std::string_view json)
{
    const auto strings = stringsOf(json);
    const auto first = [&](const Words& paths) {
        for (const auto& path : paths)
            if (const auto found = strings.find(path); found != strings.end())
                return found->second;
        return std::string();
    };
    Report report{first(fields.conversation), first(fields.tool), first(fields.detail)};
    if (!isId(report.conversation))
        report.conversation.clear();
    return report;
}

} // namespace paddock::agents
