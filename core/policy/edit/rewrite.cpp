#include "core/policy/edit/rewrite.h"

#include "core/base/text/words.h"
#include "core/policy/edit/document.h"
#include "core/policy/model/input.h"
#include "core/policy/model/settings.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace paddock::editing {
namespace {

/// Each one reads the whole text again.
constexpr std::size_t mostEdits = 1000;

Json jsonOf(const policy::Input& input)
{
    using Type = policy::Input::Type;
    if (input.type == Type::String)
        return input.text;
    if (input.type == Type::Boolean)
        return input.flag;
    if (input.type == Type::Integer && std::abs(input.number) < 1e15)
        return static_cast<std::int64_t>(input.number);
    if (input.type == Type::Integer || input.type == Type::Number)
        return std::isfinite(input.number) ? Json(input.number) : Json();
    Json value = input.type == Type::Table  ? Json::object()
                 : input.type == Type::List ? Json::array()
                                            : Json();
    for (const auto& child : input.children)
        if (input.type == Type::Table)
            value[child.name] = jsonOf(child);
        else
            value.push_back(jsonOf(child));
    return value;
}

bool holdsTables(const Json& value)
{
    return value.is_array() && !value.empty() && std::ranges::all_of(value, &Json::is_object);
}

Path below(Path path, Step step)
{
    path.push_back(std::move(step));
    return path;
}

void bringInLine(Document& document, const Path& path, const Json& have, const Json& wanted);

void bringListInLine(Document& document, const Path& path, Json have, const Json& wanted)
{
    for (std::size_t at = 0; at < std::max(have.size(), wanted.size()) && document.edits() <= mostEdits;) {
        const auto find = [&](const Json& list, const Json& other) {
            if (at >= other.size() || at >= list.size())
                return list.size();
            return static_cast<std::size_t>(
                std::find(list.begin() + static_cast<std::ptrdiff_t>(at), list.end(), other[at]) -
                list.begin());
        };
        const bool stays = find(wanted, have) < wanted.size();
        const std::size_t source = find(have, wanted);
        if (source == at && at < have.size()) {
            ++at;
        } else if (at < have.size() && !stays && (at >= wanted.size() || source < have.size())) {
            document.remove(below(path, at));
            have.erase(at);
        } else if (at < have.size() && !stays) {
            bringInLine(document, below(path, at), have[at], wanted[at]);
            have[at] = wanted[at];
        } else if (source < have.size()) {
            document.swap(below(path, at), below(path, source));
            std::swap(have[at], have[source]);
        } else {
            document.has(path) ? document.set(below(path, have.size()), wanted[at])
                               : document.set(path, Json::array({wanted[at]}));
            have.push_back(wanted[at]);
        }
    }
}

/// Name by name, so that each table is written in the way that suits the file.
void addValue(Document& document, const Path& path, const Json& value)
{
    if (!value.is_object() || value.empty() ||
        std::ranges::any_of(path, [](const Step& step) { return step.index() == 1; }))
        return document.set(path, value);
    for (const bool tables : {false, true})
        for (const auto& [name, inner] : value.items())
            if (document.edits() <= mostEdits && tables == (inner.is_object() || holdsTables(inner)))
                addValue(document, below(path, name), inner);
}

void bringInLine(Document& document, const Path& path, const Json& have, const Json& wanted)
{
    if (have == wanted || document.edits() > mostEdits)
        return;
    if (have.is_array() && wanted.is_array() &&
        (!holdsTables(have) || wanted.empty() || holdsTables(wanted))) {
        bringListInLine(document, path, have, wanted);
    } else if (have.is_object() && wanted.is_object()) {
        for (const auto& [name, value] : wanted.items())
            if (have.contains(name))
                bringInLine(document, below(path, name), have[name], value);
            else if (document.edits() <= mostEdits)
                addValue(document, below(path, name), value);
        for (const auto& [name, value] : have.items())
            if (!wanted.contains(name) && document.edits() <= mostEdits)
                document.remove(below(path, name));
    } else {
        document.set(path, wanted);
    }
    // A table of dotted keys, or a list of [[tables]], goes with its last member.
    if (wanted.empty() && !document.has(path))
        document.set(path, wanted);
}

} // namespace

Result<Json> valuesOf(std::string_view text, const std::string& file)
{
    return jsonOf(TRY(policy::readToml(text, {.file = file})));
}

Result<std::string> rewrite(const std::string& text, const Json& wanted, const std::string& file)
{
    if (!wanted.is_object())
        return fail(Error::Code::Invalid, "the values of a settings file must be an object");
    if (std::max(text.size(), text::encodeJson(wanted).size()) > policy::maxSettingsSize)
        return fail(Error::Code::Limit, "a settings file has at most 256 kB");
    const Json have = TRY(valuesOf(text, file));
    Document document(text);
    bringInLine(document, {}, have, wanted);
    if (document.edits() > mostEdits)
        return fail(Error::Code::Limit, "these are more than 1,000 changes; save some of them first");
    const auto written = valuesOf(document.text(), file);
    if (!written && written.error().code() == Error::Code::Limit)
        return fail(written.error());
    if (!written || *written != wanted)
        return fail(Error::Code::Unsupported,
                    "this change does not fit the way that the file is written; make it in the file's text");
    return document.text();
}

std::vector<std::string> namesAt(std::string_view text, int line, std::string_view key)
{
    std::size_t begin = 0;
    for (; line > 1 && begin < text.size(); --line)
        begin = std::min(text.find('\n', begin), text.size()) + 1;
    const std::size_t end = text.find('\n', begin);
    for (const Span& span : findSpans(text)) {
        std::vector<std::string> names;
        for (const Step& step : span.path) {
            if (span.begin > end || span.end < begin || step.index() == 1)
                break;
            names.push_back(std::get<std::string>(step));
            if (text::join(names, ".").ends_with(key))
                return names;
        }
    }
    return {};
}

} // namespace paddock::editing
