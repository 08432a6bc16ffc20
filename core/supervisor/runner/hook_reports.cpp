#include "core/supervisor/runner/hook_reports.h"

#include "core/base/text/words.h"

#include <nlohmann/json.hpp>

namespace paddock::runner {
namespace {

constexpr int deepestField = 4;
constexpr std::size_t longestKey = 100;

/// By their paths, and as far as the JSON is valid.
std::map<std::string, std::string> stringsOf(std::string_view json)
{
    using Event = nlohmann::json::parse_event_t;
    std::map<std::string, std::string> strings;
    std::vector<std::string> path;
    const auto note = [&](int depth, Event event, nlohmann::json& parsed) {
        if (depth > deepestField)
            return false;
        if (event == Event::key) {
            path.resize(depth);
            path.back() = parsed.get<std::string>().substr(0, longestKey);
        } else if (event == Event::value && parsed.is_string()) {
            path.resize(depth);
            strings.emplace(text::join(path, "/"), parsed.get<std::string>());
        }
        return true;
    };
    std::ignore = nlohmann::json::parse(json, note, false);
    return strings;
}

} // namespace

HookReport readHookReport(api::AgentActivity activity, const SetHookFields& fields, std::string_view json)
{
    const auto strings = stringsOf(json);
    const auto first = [&](const std::vector<std::string>& paths) {
        for (const auto& path : paths)
            if (const auto found = strings.find(path); found != strings.end())
                return found->second;
        return std::string();
    };
    return {activity, first(fields.conversation), first(fields.tool), first(fields.detail)};
}

} // namespace paddock::runner
