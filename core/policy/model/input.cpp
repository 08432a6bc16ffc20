#include "core/policy/model/input.h"

#include "core/base/text/bytes.h"

#include <algorithm>
#include <toml++/toml.h>

namespace paddock::policy {
namespace {

/// No key has values this deep, so what lies deeper is never looked at.
constexpr int maxInputDepth = 8;
/// toml++ recurses once for each part of a dotted key, with no limit of its own.
constexpr std::ptrdiff_t maxDots = 8192;

Input convert(const toml::node& node, int depth)
{
    Input input{.type = Input::Type::Date, .line = static_cast<int>(node.source().begin.line)};
    if (const auto* string = node.as_string()) {
        input.type = Input::Type::String;
        input.text = string->get();
    } else if (const auto* integer = node.as_integer()) {
        input.type = Input::Type::Integer;
        input.number = static_cast<double>(integer->get());
    } else if (const auto* number = node.as_floating_point()) {
        input.type = Input::Type::Number;
        input.number = number->get();
    } else if (const auto* flag = node.as_boolean()) {
        input.type = Input::Type::Boolean;
        input.flag = flag->get();
    } else if (const auto* list = node.as_array()) {
        input.type = Input::Type::List;
        if (depth < maxInputDepth)
            for (const auto& element : *list)
                input.children.push_back(convert(element, depth + 1));
    } else if (const auto* table = node.as_table()) {
        input.type = Input::Type::Table;
        if (depth < maxInputDepth)
            for (const auto& [key, value] : *table)
                input.children.emplace_back(convert(value, depth + 1)).name = key.str();
        std::ranges::stable_sort(input.children, {}, &Input::line);
    }
    return input;
}

} // namespace

const Input* Input::child(std::string_view childName) const
{
    const auto found = std::ranges::find(children, childName, &Input::name);
    return found == children.end() ? nullptr : &*found;
}

std::string_view describe(Input::Type type)
{
    switch (type) {
    case Input::Type::String:
        return "a string in quotes";
    case Input::Type::Integer:
        return "a whole number";
    case Input::Type::Number:
        return "a number";
    case Input::Type::Boolean:
        return "true or false";
    case Input::Type::List:
        return "a list in [brackets]";
    case Input::Type::Table:
        return "a table";
    case Input::Type::Date:
        break;
    }
    return "a date or time";
}

Result<Input> readToml(std::string_view text, Origin origin)
{
    if (std::ranges::count(text, '.') > maxDots)
        return fail(Error::Code::Limit,
                    origin.place() + ": it has more than 8,192 dots; use wildcards for long lists of hosts");
    try {
        return convert(toml::parse(text), 0);
    } catch (const toml::parse_error& error) {
        origin.line = static_cast<int>(error.source().begin.line);
        std::string_view cause = error.description();
        if (cause.starts_with("Error while parsing ") && cause.contains(": "))
            cause.remove_prefix(cause.find(": ") + 2);
        return fail(Error::Code::Invalid,
                    origin.place() + ": this is not valid TOML: " + text::visible(cause));
    }
}

} // namespace paddock::policy
