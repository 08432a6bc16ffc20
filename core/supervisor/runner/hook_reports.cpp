#include "core/supervisor/runner/hook_reports.h"

#include "core/base/text/words.h"

#include <nlohmann/json.hpp>

namespace paddock::runner {
namespace {

constexpr int deepestField = 4;
constexpr std::size_t longestKey = 100;
/// More than the daemon keeps, so that it can mask a secret before it cuts.
constexpr std::size_t longestText = 128 << 10;

/// By their paths, and as far as the JSON is valid.
std::map<std::string, nlohmann::json> valuesOf(std::string_view json)
{
    using Event = nlohmann::json::parse_event_t;
    std::map<std::string, nlohmann::json> values;
    std::vector<std::string> path;
    const auto note = [&](int depth, Event event, nlohmann::json& parsed) {
        if (depth > deepestField)
            return false;
        if (event == Event::key) {
            path.resize(depth);
            path.back() = parsed.get<std::string>().substr(0, longestKey);
        } else if (event == Event::value &&
                   (parsed.is_string() || parsed.is_number_unsigned() || parsed == true)) {
            path.resize(depth);
            values.emplace(text::join(path, "/"), parsed);
        }
        return true;
    };
    std::ignore = nlohmann::json::parse(json, note, false);
    return values;
}

bool isBlank(const nlohmann::json& value)
{
    return value.is_string() && value.get_ref<const std::string&>().empty();
}

} // namespace

HookReport readHookReport(HookWord word, const SetHookFields& fields, std::string_view json)
{
    const auto values = valuesOf(json);
    const auto first = [&](std::vector<std::string> paths, const char* usual) {
        paths.emplace_back(usual);
        for (const auto& path : paths)
            if (const auto found = values.find(path); found != values.end() && !isBlank(found->second))
                return found->second;
        return nlohmann::json();
    };
    const auto textOf = [](const nlohmann::json& value) {
        return value.is_string() ? value.get<std::string>().substr(0, longestText) : std::string();
    };
    HookReport report{word, textOf(first(fields.conversation, "conversation")),
                      textOf(first(fields.tool, "tool")), textOf(first(fields.detail, "detail"))};
    const auto question = first(fields.question, "question");
    if (word == HookWord::Waiting && !question.is_null())
        report.word = HookWord::Question;
    report.text = textOf(report.word == HookWord::Working    ? first(fields.prompt, "prompt")
                         : report.word == HookWord::Question ? question
                         : report.endsTurn()                 ? first(fields.reply, "reply")
                                                             : nlohmann::json());
    if (const auto tokens = first(fields.tokens, "tokens"); tokens.is_number())
        report.tokens = std::min<std::uint64_t>(tokens.get<std::uint64_t>(), UINT32_MAX);
    return report;
}

} // namespace paddock::runner
