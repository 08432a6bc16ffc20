#include "core/setup/documents/document.h"

#include "core/base/text/bytes.h"
#include "core/base/text/shape.h"
#include "core/base/text/words.h"

#include "core/base/text/jsonc.h"
#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>
#include <toml++/toml.h>

namespace paddock::agents {
namespace {

constexpr int deepestValue = 32;
/// toml++ recurses once for each part of a dotted key, with no limit of its own.
constexpr std::ptrdiff_t mostDots = 8192;
/// A sandbox writes these files too, and a parsed value takes a hundred times the bytes that make it.
constexpr std::ptrdiff_t mostTomlMarks = 100'000;
constexpr std::size_t documentMemory = 48 << 20;

/// Sets `tooDeep` rather than recursing without end.
Json fromToml(const toml::node& node, int depth, bool& tooDeep)
{
    tooDeep = tooDeep || depth > deepestValue;
    if (tooDeep)
        return {};
    if (const auto* table = node.as_table()) {
        Json object = Json::object();
        for (const auto& [key, value] : *table)
            object[std::string(key.str())] = fromToml(value, depth + 1, tooDeep);
        return object;
    }
    if (const auto* list = node.as_array()) {
        Json array = Json::array();
        for (const auto& element : *list)
            array.push_back(fromToml(element, depth + 1, tooDeep));
        return array;
    }
    if (const auto* integer = node.as_integer())
        return integer->get();
    if (const auto* number = node.as_floating_point())
        return number->get();
    if (const auto* flag = node.as_boolean())
        return flag->get();
    if (const auto* string = node.as_string())
        return string->get();
    std::ostringstream date;
    date << toml::node_view<const toml::node>(node);
    return date.str();
}

toml::table tableOf(const Json& object);

void appendAsToml(toml::array& list, const Json& value)
{
    if (value.is_object()) {
        list.push_back(tableOf(value));
    } else if (value.is_array()) {
        toml::array inner;
        for (const Json& element : value)
            appendAsToml(inner, element);
        list.push_back(std::move(inner));
    } else if (value.is_boolean()) {
        list.push_back(value.get<bool>());
    } else if (value.is_number_integer()) {
        list.push_back(value.get<std::int64_t>());
    } else if (value.is_number()) {
        list.push_back(value.get<double>());
    } else {
        list.push_back(value.is_string() ? text::toWire(value.get<std::string>()) : "");
    }
}

toml::table tableOf(const Json& object)
{
    toml::table table;
    for (const auto& [key, value] : object.items()) {
        toml::array holder;
        appendAsToml(holder, value);
        table.insert(text::toWire(key), std::move(holder.back()));
    }
    return table;
}

Result<Json> parseToml(std::string_view content)
{
    const auto isMark = [](char byte) { return byte == ',' || byte == '=' || byte == '['; };
    if (std::ranges::count_if(content, isMark) > mostTomlMarks)
        return fail(Error::Code::Limit, "it has too many values");
    bool tooDeep = std::ranges::count(content, '.') > mostDots;
    try {
        if (Json document = tooDeep ? Json() : fromToml(toml::parse(content), 0, tooDeep); !tooDeep)
            return Result<Json>(std::in_place, std::move(document));
    } catch (const toml::parse_error& error) {
        // Its description could quote a key.
        return fail(Error::Code::Invalid,
                    "it is not valid TOML at line " + std::to_string(error.source().begin.line));
    }
    return fail(Error::Code::Limit, "it has too many dots, or is nested too deeply");
}

Result<Json> parseJson(std::string_view content)
{
    if (text::trim(content).empty())
        return Result<Json>(std::in_place, Json::object());
    const std::string strict = text::asStrictJson(std::string(content));
    if (!text::checkJsonShape(strict, documentMemory))
        return fail(Error::Code::Limit, "it has too many values, or is nested too deeply");
    auto document = text::decodeJson(strict);
    if (!document || !document->is_object())
        return fail(Error::Code::Invalid, "it is not a valid JSON object");
    return document;
}

} // namespace

std::optional<Format> formatOf(std::string_view path)
{
    if (path.ends_with(".toml"))
        return Format::Toml;
    if (path.ends_with(".json") || path.ends_with(".jsonc"))
        return Format::Json;
    return std::nullopt;
}

Result<Json> parseDocument(std::string_view content, const std::string& path)
{
    return formatOf(path) == Format::Toml ? parseToml(content) : parseJson(content);
}

std::string writeDocument(const Json& document, const std::string& path)
{
    if (formatOf(path) != Format::Toml)
        return text::encodeJson(document, 2) + '\n';
    std::ostringstream out;
    out << toml::toml_formatter(tableOf(document), toml::format_flags::allow_unicode_strings) << '\n';
    return out.str();
}

std::string filledIn(std::string_view pattern, const Placeholders& values)
{
    std::string filled;
    while (!pattern.empty()) {
        const auto found =
            std::ranges::find_if(values, [&](const auto& value) { return pattern.starts_with(value.first); });
        filled += found == values.end() ? pattern.substr(0, 1) : std::string_view(found->second);
        pattern.remove_prefix(found == values.end() ? 1 : found->first.size());
    }
    return filled;
}

Json filledInDocument(const Json& pattern, const Placeholders& values)
{
    if (pattern.is_string())
        return filledIn(pattern.get<std::string>(), values);
    if (!pattern.is_structured())
        return pattern;
    Json filled = pattern.is_object() ? Json::object() : Json::array();
    for (const auto& [key, value] : pattern.items())
        if (pattern.is_object())
            filled[filledIn(key, values)] = filledInDocument(value, values);
        else
            filled.push_back(filledInDocument(value, values));
    return filled;
}

void overlay(Json& document, const Json& top, Lists lists)
{
    if (document.is_object() && top.is_object()) {
        for (const auto& [key, value] : top.items())
            overlay(document[key], value, lists);
    } else if (document.is_array() && top.is_array() && lists == Lists::Extend) {
        for (const Json& element : top)
            if (std::find(document.begin(), document.end(), element) == document.end())
                document.push_back(element);
    } else {
        document = top;
    }
}

void followChanges(Json& document, const Json& before, const Json& after)
{
    const auto member = [](const Json& object, const std::string& key) {
        return object.is_object() ? object.value(key, Json()) : Json();
    };
    Json keys = before.is_object() ? before : Json::object();
    if (after.is_object())
        keys.update(after);
    for (const auto& entry : keys.items()) {
        const std::string& key = entry.key();
        const Json was = member(before, key);
        const Json wanted = member(after, key);
        const Json present = member(document, key);
        if (present == was || present.is_null()) {
            if (wanted.is_null())
                document.erase(key);
            else
                document[key] = wanted;
        } else if (present.is_object()) {
            followChanges(document[key], was, wanted);
        }
    }
}

} // namespace paddock::agents
