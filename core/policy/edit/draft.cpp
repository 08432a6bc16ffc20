#include "core/policy/edit/draft.h"

#include "core/base/text/words.h"
#include "core/policy/model/settings.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace paddock::importer {

std::string tomlString(std::string_view text)
{
    // JSON's escapes are TOML's too, but TOML forbids a bare DEL.
    std::string quoted;
    for (const char letter : Document(text).dump(-1, ' ', false, Document::error_handler_t::replace))
        quoted += letter == '\x7f' ? std::string("\\u007f") : std::string(1, letter);
    return quoted;
}

bool Draft::accepts(const Place& place, const std::string& value, const std::string& source)
{
    const std::string file = "file";
    const auto parsed = policy::parseSettings('[' + place.table + "]\n" + place.key + " = " + value,
                                              policy::Layer::Repository, file);
    if (!parsed) {
        // Without "file:2: ", which means nothing to the user.
        const std::string& message = parsed.error().message();
        leaveOut(source, message.starts_with(file) ? message.substr(message.find(' ') + 1) : message);
    }
    return parsed.has_value();
}

Draft::Line& Draft::lineAt(const Place& place)
{
    const auto found = std::ranges::find_if(m_lines, [&](const Line& line) {
        return line.place.table == place.table && line.place.key == place.key;
    });
    return found != m_lines.end() ? *found : m_lines.emplace_back(Line{.place = place});
}

bool Draft::set(const Place& place, const std::string& value, const std::string& source)
{
    if (!accepts(place, value, source))
        return false;
    lineAt(place).values = {value};
    return true;
}

bool Draft::add(const Place& place, const std::string& element, const std::string& source)
{
    if (!accepts(place, '[' + element + ']', source))
        return false;
    Line& line = lineAt(place);
    line.isList = true;
    line.values.push_back(element);
    return true;
}

void Draft::leaveOut(std::string source, std::string reason)
{
    m_leftOut.push_back({std::move(source), std::move(reason)});
}

void Draft::forEachString(const Document& list, const std::string& source,
                          const std::function<void(const std::string&, const std::string&)>& visit)
{
    if (!list.is_array())
        return leaveOut(source, "it should be a list of strings");
    for (std::size_t at = 0; at < list.size(); ++at) {
        const std::string key = source + '[' + std::to_string(at) + ']';
        if (list[at].is_string())
            visit(list[at].get<std::string>(), key);
        else
            leaveOut(key, "it should be a string");
    }
}

void Draft::forEachMember(
    const Document& object, const std::string& source,
    const std::function<void(const std::string&, const Document&, const std::string&)>& visit)
{
    if (!object.is_object())
        return leaveOut(source, "it should be an object");
    for (const auto& [name, value] : object.items())
        visit(name, value, source.empty() ? name : source + '.' + name);
}

std::string Draft::text() const
{
    std::vector<std::string> tables;
    for (const Line& line : m_lines)
        if (std::ranges::count(tables, line.place.table) == 0)
            tables.push_back(line.place.table);

    std::string text = "version = 1\n";
    for (const auto& table : tables) {
        text += "\n[" + table + "]\n";
        for (const auto& [place, isList, values] : m_lines) {
            if (place.table != table)
                continue;
            const std::string inOneLine = text::join(values, ", ");
            text += place.key + " = ";
            if (!isList)
                text += inOneLine + '\n';
            else if (inOneLine.size() < 80)
                text += '[' + inOneLine + "]\n";
            else
                text += "[\n    " + text::join(values, ",\n    ") + ",\n]\n";
        }
    }
    return text;
}

} // namespace paddock::importer
