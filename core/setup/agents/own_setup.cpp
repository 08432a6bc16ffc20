#include "core/setup/agents/own_setup.h"

#include "core/isolation/rootfs/catalogue.h"
#include "core/policy/model/environment.h"
#include "core/setup/agents/regular_file.h"
#include "core/setup/agents/setting_places.h"
#include "core/setup/agents/user_files.h"
#include "core/setup/documents/document.h"

#include <algorithm>
#include <fnmatch.h>

namespace paddock::agents {
namespace {

/// Where the settings keep the variables of a file that has no table for them.
constexpr const char* assignedVariables = "$";
constexpr std::size_t largestNamedValue = 16 << 10;

std::string withoutQuotes(std::string_view value)
{
    value = text::trim(value);
    if (value.starts_with('"') || value.starts_with('\''))
        return std::string(value.substr(1, value.find(value.front(), 1) - 1));
    return std::string(text::trim(value.substr(0, value.find(" #"))));
}

/// "NAME=value" is a variable, and "a.b=value" a setting, in TOML if that can read it.
void addAssignment(Json& document, const std::string& assignment)
{
    const auto equals = assignment.find('=');
    const std::string name(text::trim(assignment.substr(0, equals)));
    if (equals == std::string::npos || name.empty())
        return;
    const std::string value = withoutQuotes(assignment.substr(equals + 1));
    if (name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == std::string::npos) {
        document[assignedVariables][name] = value;
        return;
    }
    auto parsed = parseDocument(assignment, ".toml");
    if (!parsed)
        parsed = parseDocument(name + " = " + text::encodeJson(value), ".toml");
    if (parsed)
        overlay(document, *parsed, Lists::Replace);
}

/// Takes "name: value" at any depth as a setting, and a list's items as assignments. That is all that the
/// options of a command line become in YAML.
Json fromYamlOptions(std::string content)
{
    content.erase(0, content.starts_with("\xef\xbb\xbf") ? 3 : 0);
    const std::string_view lineEnds = text::trim(content).starts_with('{') ? "\r{}," : "\r";
    std::ranges::replace_if(content, [&](char byte) { return lineEnds.contains(byte); }, '\n');
    Json document = Json::object();
    std::string name;
    for (const auto& whole : text::split(content, '\n')) {
        auto line = text::trim(whole);
        if (line.empty() || line.starts_with('#') || line.starts_with("---"))
            continue;
        const bool isItem = line.starts_with("- ");
        line.remove_prefix(isItem ? 2 : 0);
        const auto colon = (std::string(line) + ' ').find(": ");
        if (colon != std::string::npos) {
            name = withoutQuotes(line.substr(0, colon));
            line = text::trim(line.substr(colon + 1));
        }
        if (line.empty() || line.starts_with('#') || line.starts_with('>') || line.starts_with('|'))
            continue;
        const std::string value = withoutQuotes(line);
        if (line.starts_with('['))
            for (const auto& item : text::split(line.substr(1, line.find(']') - 1), ','))
                addAssignment(document, withoutQuotes(item));
        else if (value.contains('=') && !value.substr(0, value.find('=')).contains('/'))
            addAssignment(document, value);
        if (!name.empty() && name != assignedVariables)
            document[name] = value;
    }
    return document;
}

Result<Json> parseSource(std::string_view content, const std::string& path)
{
    if (content.contains('\0'))
        return fail(Error::Code::Invalid, "it is not UTF-8 text");
    if (path.ends_with(".yml") || path.ends_with(".yaml"))
        return Result<Json>(std::in_place, fromYamlOptions(std::string(content)));
    if (!path.ends_with(".env"))
        return parseDocument(content, path);
    return Result<Json>(std::in_place, Json{{assignedVariables, TRY(policy::parseDotenv(content))}});
}

bool mayNameGateway(std::string content)
{
    std::erase(content, '\0');
    content = text::lowerAscii(content);
    return std::ranges::any_of(std::array{"://", "url", "provider", "_use_", "vertex"},
                               [&](const char* sign) { return content.contains(sign); });
}

bool meansYes(const OwnSetup::Value& value)
{
    constexpr std::array noes{"0", "false", "no", "off"};
    return std::ranges::count(noes, text::lowerAscii(value.text)) == 0;
}

} // namespace

Result<OwnSetup> OwnSetup::read(const Profile& profile, const RoutingInputs& inputs,
                                ProjectFiles projectFiles)
{
    OwnSetup setup(inputs);
    for (const auto& [name, value] : inputs.caller.environment)
        setup.m_variables[name] = {value, "your variable " + name};
    for (const auto& source : profile.sources)
        TRY(setup.add(source, projectFiles));
    for (const auto& [set, origin] : inputs.policy.env.set) {
        setup.m_variables[set.name] = {set.value, set.name + " in " + origin.words()};
        setup.m_fromFiles.erase(set.name);
    }
    return setup;
}

Result<> OwnSetup::add(const Source& source, ProjectFiles projectFiles)
{
    if (!source.when.empty() && !holdsAny(source.when))
        return {};
    const sys::Caller& caller = m_inputs->caller;
    for (const auto& option : source.assignments)
        for (const auto& assignment : argumentsOf(option)) {
            Json document = Json::object();
            addAssignment(document, assignment);
            add(source, document, "the argument " + option);
        }
    for (const auto& candidate : source.from) {
        const auto named = first({candidate});
        if (!named)
            continue;
        if (text::trim(named->text).starts_with('{')) {
            add(source, parseDocument(named->text, ".json").value_or(Json::object()), named->origin);
            break;
        }
        const std::string path = named->text.find_first_of("~$/") == 0
                                     ? rootfs::expandPath(caller, named->text)
                                     : sys::joinPath(caller.folder, named->text);
        const auto status = sys::statAt(AT_FDCWD, sys::realPath(path).value_or(path));
        if (path.empty() || !status || !S_ISREG(status->st_mode))
            continue;
        const std::string shown = text::visible(shortPath(path, caller));
        if (projectFiles == ProjectFiles::Skip && liesInProject(path)) {
            m_skippedFile = shown;
            break;
        }
        const auto content = readRegularFile(path, largestDocument);
        const auto document = content ? parseSource(*content, path) : fail(content.error());
        // What the user cannot read, their own agent cannot either.
        if (!document && (content ? mayNameGateway(*content) : content.error().errnum() != EACCES))
            return fail(Error::Code::Unsupported, "Paddock cannot tell whether " + shown +
                                                      " names a gateway, because " +
                                                      document.error().message() + "; mend that file");
        m_folder = sys::parentPath(path);
        if (document)
            add(source, *document, shown);
        break;
    }
    return {};
}

void OwnSetup::add(const Source& source, const Json& document, const std::string& name)
{
    overlay(m_settings, document, Lists::Replace);
    const std::string table = source.variables.empty() ? assignedVariables : source.variables;
    if (!document.contains(table) || !document.at(table).is_object())
        return;
    for (const auto& [variable, value] : document.at(table).items()) {
        if (value.is_structured() || value.is_null() || (source.yields && m_variables.contains(variable)))
            continue;
        m_variables[variable] = {value.is_string() ? value.get<std::string>() : value.dump(),
                                 text::visible(variable) + " in " + name,
                                 (Json::json_pointer() / table / variable).to_string()};
        m_fromFiles.insert(variable);
    }
}

bool OwnSetup::liesInProject(const std::string& path) const
{
    const std::string& project = m_inputs->project;
    if (project.empty())
        return false;
    // A link in the project is the project's too, wherever it leads.
    for (std::string part = path; part.size() > 1; part = sys::parentPath(part))
        if (sys::isWithin(sys::realPath(part).value_or(part), project))
            return true;
    return false;
}

Words OwnSetup::argumentsOf(const std::string& option) const
{
    const Words& command = m_inputs->command;
    Words values;
    for (auto word = command.begin(); word != command.end() && *word != "--"; ++word) {
        if (*word == option)
            values.push_back(word + 1 == command.end() || word[1].starts_with('-') ? "true" : word[1]);
        else if (word->starts_with(option + '='))
            values.push_back(word->substr(option.size() + 1));
        else if (option.size() == 2 && word->starts_with(option))
            values.push_back(word->substr(2));
    }
    return values;
}

const OwnSetup::Value* OwnSetup::variable(const std::string& name) const
{
    const auto found = m_variables.find(name);
    return found == m_variables.end() || found->second.text.empty() ? nullptr : &found->second;
}

std::vector<OwnSetup::Value> OwnSetup::lookUp(const std::string& reference) const
{
    std::vector<Value> values;
    if (const auto bound = m_bound.find(reference); bound != m_bound.end()) {
        values.push_back({bound->second});
    } else if (reference.starts_with('$')) {
        if (const Value* value = variable(reference.substr(1)))
            values.emplace_back(*value).variables = {reference.substr(1)};
    } else if (reference.starts_with('<')) {
        const std::string path = rootfs::expandPath(m_inputs->caller, reference.substr(1));
        const std::string content =
            liesInProject(path) ? "" : readRegularFile(path, largestDocument).value_or("");
        if (!text::trim(content).empty())
            values.push_back({std::string(text::trim(content))});
    } else if (reference.starts_with('-')) {
        if (const Words given = argumentsOf(reference); !given.empty())
            values.push_back({given.back(), "the argument " + reference});
    } else {
        for (const auto& place : placesMatching(m_settings, reference)) {
            const Json& setting = m_settings.at(place);
            std::string dotted = place.to_string();
            std::ranges::replace(dotted, '/', '.');
            if (setting.is_string() ? !setting.get_ref<const std::string&>().empty() : !setting.is_null())
                values.push_back({setting.is_string()       ? setting.get<std::string>()
                                  : setting.is_structured() ? "true"
                                                            : setting.dump(),
                                  "your setting " + text::visible(dotted.erase(0, 1)), place.to_string()});
        }
    }
    return values;
}

std::vector<OwnSetup::Value> OwnSetup::expand(std::string_view pattern) const
{
    const auto open = pattern.find('{');
    auto close = open;
    for (int depth = 0; close < pattern.size(); ++close) {
        depth += pattern[close] == '{' ? 1 : pattern[close] == '}' ? -1 : 0;
        if (depth == 0)
            break;
    }
    if (close >= pattern.size())
        return {{std::string(pattern)}};

    std::vector<Value> values;
    for (const Value& reference : expand(pattern.substr(open + 1, close - open - 1)))
        for (const Value& found : lookUp(reference.text))
            for (const Value& rest : expand(pattern.substr(close + 1))) {
                Value& value = values.emplace_back(found);
                value.text = std::string(pattern.substr(0, open)) + found.text + rest.text;
                std::ranges::copy(rest.variables, std::back_inserter(value.variables));
            }
    return values;
}

std::optional<OwnSetup::Value> OwnSetup::first(const Words& patterns) const
{
    for (const auto& pattern : patterns)
        if (auto values = expand(pattern); !values.empty())
            return std::move(values.front());
    return std::nullopt;
}

bool OwnSetup::holds(std::string_view condition) const
{
    if (condition.starts_with('!'))
        return !holds(condition.substr(1));
    const auto equals = condition.find("}=");
    if (equals == std::string_view::npos)
        return std::ranges::any_of(expand(condition), meansYes) ||
               std::ranges::any_of(m_inputs->policy.secrets, [&](const auto& secret) {
                   return condition == "{$" + secret.value.env + '}';
               });
    const std::string wanted(condition.substr(equals + 2));
    return std::ranges::any_of(expand(condition.substr(0, equals + 1)), [&](const Value& value) {
        return ::fnmatch(wanted.c_str(), value.text.c_str(), 0) == 0;
    });
}

bool OwnSetup::holdsAny(const Words& conditions) const
{
    return std::ranges::any_of(conditions, [this](const std::string& condition) {
        return std::ranges::all_of(text::split(condition, '&'),
                                   [this](const std::string& part) { return holds(text::trim(part)); });
    });
}

Words OwnSetup::namesIn(const std::string& pattern) const
{
    Words names;
    if (!pattern.starts_with('$')) {
        for (const auto& place : placesMatching(m_settings, pattern + "/*"))
            names.push_back(place.back());
        return names;
    }
    for (const auto& [name, value] : m_variables)
        if (!value.text.empty() && ::fnmatch(pattern.c_str() + 1, name.c_str(), 0) == 0)
            names.push_back(name);
    return names;
}

Result<OwnSetup::Value> OwnSetup::substituted(Value value) const
{
    std::string rest = std::exchange(value.text, {});
    for (;;) {
        const auto open = std::min(rest.find("{env:"), rest.find("{file:"));
        const auto close = rest.find('}', open);
        if (close == std::string::npos)
            break;
        const auto start = rest.find(':', open) + 1;
        const std::string name = rest.substr(start, close - start);
        value.text += rest.substr(0, open);
        if (rest[open + 1] == 'e') {
            value.variables.push_back(name);
            value.text += variable(name) ? variable(name)->text : "";
        } else {
            const std::string path = name.find_first_of("~/") == 0
                                         ? rootfs::expandPath(m_inputs->caller, name)
                                         : sys::joinPath(m_folder, name);
            if (liesInProject(path))
                return fail(Error::Code::Unsupported, "it is read from a file in the project");
            const std::string content = TRY(readRegularFile(path, largestNamedValue));
            value.text += text::trim(content);
        }
        rest.erase(0, close + 1);
    }
    value.text += rest;
    return value;
}

} // namespace paddock::agents
