#include "core/record/audit/summary.h"

#include "core/base/text/bytes.h"
#include "core/base/text/words.h"

#include <map>
#include <nlohmann/json.hpp>

namespace paddock::audit {
namespace {

constexpr std::size_t longestSummary = 400;

/// "{name}" stands for a field, and a part in brackets is left out if one of its fields is missing.
const std::map<std::string, std::string_view, std::less<>> summaryForms{
    {"start", "started[ {command}]"},
    {"stop", "{reason}[, exit code {exit_code}]"},
    {"exec", "{argv}"},
    {"exit",
     "[{program} · ]process {pid} ended[ with code {exit_code}][ by signal {signal}] after {duration_ms} ms"},
    {"signal", "the user sent signal {signal} to process {pid}"},
    {"command", "{verdict} {argv} · {rule}"},
    {"connect", "{verdict} {host}:{port}[ for {process}] · {rule}"},
    {"disconnect", "{host}:{port} closed, {sent} bytes sent and {received} received[: {error}]"},
    {"http", "{verdict} {method} {host}{path}[ → {status}][ · {rule}]"},
    {"request", "[{request_kind} ]{target}[, asked by {process}][ · the agent's words: {reason}]"},
    {"decision", "{verdict} {target}[ ({choice})] · {scope}, by {by}[ · note: {note}]"},
    {"revoke", "{target}"},
    {"mount", "{path} at {target} ({mode})"},
    {"unmount", "{path}"},
    {"terminal", "a terminal of {cols} by {rows} opened"},
    {"output", "[{excerpt} · ]{bytes} bytes on the terminal"},
    {"output-limit", "no more terminal output is recorded"},
};

std::string wordsFor(const Json& value)
{
    if (value.is_string())
        return text::visible(value.get_ref<const std::string&>().substr(0, 2 * longestSummary));
    if (value.is_array() && std::ranges::all_of(value, &Json::is_string))
        return text::showCommand(value.get<std::vector<std::string>>());
    return value.is_null() ? "" : text::visible(text::encodeJson(value));
}

std::string fillIn(std::string_view form, const Json& event)
{
    std::string line;
    std::size_t partStart = 0;
    bool partComplete = true;
    for (std::size_t at = 0; at < form.size(); ++at) {
        if (form[at] == '[') {
            partStart = line.size();
            partComplete = true;
        } else if (form[at] == ']') {
            line.resize(partComplete ? line.size() : partStart);
        } else if (form[at] == '{') {
            const auto end = form.find('}', at);
            const std::string words =
                wordsFor(event.value(std::string(form.substr(at + 1, end - at - 1)), Json()));
            partComplete = partComplete && !words.empty();
            line += words;
            at = end;
        } else {
            line += form[at];
        }
    }
    return line;
}

std::string listFields(const Json& event)
{
    std::vector<std::string> fields;
    for (const auto& field : event.items())
        if (const auto words = wordsFor(field.value());
            !words.empty() && field.key() != "seq" && field.key() != "time" && field.key() != "kind")
            fields.push_back(text::visible(field.key()) + ": " + words);
    return text::join(fields, " · ");
}

} // namespace

std::string summarize(const Json& event)
{
    const auto form = summaryForms.find(wordsFor(event.value("kind", Json())));
    std::string line = form == summaryForms.end() ? listFields(event) : fillIn(form->second, event);
    if (line.size() <= longestSummary)
        return line;
    std::size_t end = longestSummary;
    while ((line[end] & 0xC0) == 0x80)
        --end;
    return line.substr(0, end) + "…";
}

bool isRefusal(const Json& event)
{
    return event.value("verdict", Json()) == "deny";
}

} // namespace paddock::audit
