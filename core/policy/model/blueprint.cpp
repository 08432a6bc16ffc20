#include "core/policy/model/blueprint.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/policy/model/key_readers.h"
#include "core/policy/model/keys.h"
#include "core/policy/model/paths.h"

#include <algorithm>
#include <fmt/format.h>

namespace paddock::policy {
namespace {

constexpr std::size_t mostBlueprintValues = 100;

Result<> requireShape(const Input& input, Input::Type type)
{
    if (input.type != type)
        return refuse(fmt::format("expected {}, not {}", describe(type), describe(input.type)));
    if (input.children.size() > mostBlueprintValues)
        return fail(Error::Code::Limit, "it can hold at most 100 values");
    return {};
}

Result<std::string> blueprintText(const Input& input)
{
    TRY(requireShape(input, Input::Type::String));
    if (input.text.size() > 4096)
        return fail(Error::Code::Limit, "a value has at most 4,096 bytes");
    if (text::trim(input.text).empty() || input.text.contains('\0'))
        return refuse("a value cannot be empty, or hold a NUL character");
    return input.text;
}

Result<std::string> blueprintName(const std::string& name)
{
    const auto fits = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.';
    };
    if (name.empty() || name.size() > 40 || std::isalnum(static_cast<unsigned char>(name[0])) == 0 ||
        !std::ranges::all_of(name, fits))
        return refuse(inQuotes(name.substr(0, 80)) +
                      " cannot be a name; use up to 40 letters, digits, \"-\", "
                      "\"_\" and \".\", starting with a letter or digit");
    return name;
}

Result<std::string> pathInProject(const Input& input)
{
    auto path = TRY(normalPath(TRY(blueprintText(input))));
    if (path.starts_with('/') || path.starts_with('~') || sys::isWithin(path, ".."))
        return refuse(inQuotes(input.text) + " is not in the project; write a path relative to its top");
    return path;
}

std::vector<std::string_view> tablesAndKeys()
{
    std::vector<std::string_view> names;
    for (const Key& key : keys())
        names.insert(names.end(), {key.name, key.name.substr(0, key.name.find('.'))});
    return names;
}

Result<std::string> tableOrKey(const Input& input)
{
    auto name = TRY(blueprintText(input));
    if (const auto known = tablesAndKeys(); std::ranges::count(known, name) == 0)
        return refuse(fmt::format("{} is no table or key; the nearest known one is \"{}\"", inQuotes(name),
                                  nearestKey(name, known)));
    return name;
}

Result<PinnedRepository> pinnedRepository(const Input& table)
{
    TRY(requireShape(table, Input::Type::Table));
    const Input* url = table.child("url");
    const Input* commit = table.child("commit");
    const Input* target = table.child("target");
    if (!url || !commit || !target || table.children.size() != 3)
        return refuse("a repository has exactly the keys url, commit and target");
    PinnedRepository repository;
    repository.url = TRY(blueprintText(*url));
    repository.commit = text::lowerAscii(TRY(blueprintText(*commit)));
    repository.target = TRY(normalPath(TRY(blueprintText(*target))));
    if (repository.url.starts_with('-') || repository.url.contains("::"))
        return refuse(inQuotes(repository.url) + " is not the URL or path of a repository");
    if (!isHexOfLength(repository.commit, 40))
        return refuse(inQuotes(repository.commit) + " pins nothing; write all 40 digits of a commit's id");
    if ((!repository.target.starts_with('/') && !repository.target.starts_with("~/")) ||
        repository.target == "/")
        return refuse("a target is a folder outside the project, such as \"/repos/lib\" or \"~/lib\"");
    return repository;
}

template <typename T>
Result<std::vector<T>> eachOfList(const Input& list, Result<T> (*read)(const Input&))
{
    TRY(requireShape(list, Input::Type::List));
    std::vector<T> values;
    values.reserve(list.children.size());
    for (const Input& element : list.children)
        values.push_back(TRY(read(element)));
    return values;
}

Result<> readBlueprintKey(Blueprint& blueprint, const Input& input)
{
    const std::string& key = input.name;
    if (key == "description")
        blueprint.description = TRY(blueprintText(input));
    else if (key == "extends")
        blueprint.extends = TRY(blueprintName(TRY(blueprintText(input))));
    else if (key == "image")
        blueprint.image = TRY(parseImageName(TRY(blueprintText(input))));
    else if (key == "dockerfile")
        blueprint.dockerfile = TRY(pathInProject(input));
    else if (key == "context")
        blueprint.context = TRY(pathInProject(input));
    else if (key == "install_agent")
        blueprint.installAgent = text::lowerAscii(TRY(blueprintName(TRY(blueprintText(input)))));
    else if (key == "setup")
        blueprint.setup = TRY(eachOfList(input, blueprintText));
    else if (key == "inputs")
        blueprint.inputs = TRY(eachOfList(input, pathInProject));
    else if (key == "repositories")
        blueprint.repositories = TRY(eachOfList(input, pinnedRepository));
    else if (key == "without")
        blueprint.without = TRY(eachOfList(input, tableOrKey));
    else if (key == "setup_network")
        return requireShape(input, Input::Type::Table);
    else {
        auto known = tablesAndKeys();
        known.insert(known.begin(), blueprintKeys.begin(), blueprintKeys.end());
        return refuse(fmt::format("unknown key; the nearest known one is \"{}\"", nearestKey(key, known)));
    }
    return {};
}

Error placed(const Error& error, const std::string& key, Origin file, const Input& input)
{
    file.line = input.line;
    return error.during(text::visible(key.substr(0, 150))).during(file.place());
}

Result<Blueprint> readBlueprint(const Input& table, const Origin& file, const ReadEntries& readEntries)
{
    const std::string key = "blueprints." + table.name;
    if (const auto shaped = requireShape(table, Input::Type::Table); !shaped)
        return fail(placed(shaped.error(), key, file, table));
    if (const auto name = blueprintName(table.name); !name)
        return fail(placed(name.error(), "blueprints", file, table));

    Blueprint blueprint{.name = table.name, .origin = {file.layer, file.file, table.line}};
    Input overrides{.type = Input::Type::Table};
    const auto ordinary = tablesAndKeys();
    for (const Input& child : table.children) {
        if (std::ranges::count(ordinary, child.name) > 0)
            overrides.children.push_back(child);
        else if (const auto read = readBlueprintKey(blueprint, child); !read)
            return fail(placed(read.error(), key + '.' + child.name, file, child));
    }
    blueprint.overrides = TRY(readEntries(overrides, ""));
    if (const Input* network = table.child("setup_network"))
        blueprint.setupNetwork = TRY(readEntries(*network, "network."));
    return blueprint;
}

} // namespace

Result<std::vector<std::shared_ptr<const Blueprint>>> readBlueprints(const Input& table, const Origin& file,
                                                                     const ReadEntries& readEntries)
{
    if (const auto shaped = requireShape(table, Input::Type::Table); !shaped)
        return fail(placed(shaped.error(), "blueprints", file, table));
    std::vector<std::shared_ptr<const Blueprint>> blueprints;
    blueprints.reserve(table.children.size());
    for (const Input& child : table.children)
        blueprints.push_back(std::make_shared<Blueprint>(TRY(readBlueprint(child, file, readEntries))));
    return blueprints;
}

std::vector<Permission> grantsOf(const Blueprint& blueprint)
{
    std::vector<Permission> all;
    const auto say = [&](const std::string& words, Permission::Effect effect = Permission::Effect::Widens) {
        all.push_back({"Blueprint " + inQuotes(blueprint.name) + words, effect});
    };
    if (!blueprint.extends.empty())
        say(" has all that " + inQuotes(blueprint.extends) + " has.");
    if (blueprint.image)
        say(" runs in the image " + inQuotes(blueprint.image->text()) +
            (blueprint.image->kind == ImageName::Kind::Registry ? ", fetched with your credentials." : "."));
    if (!blueprint.dockerfile.empty())
        say(" is set up by " + inQuotes(blueprint.dockerfile) +
            ", whose image is fetched with your credentials.");
    for (const auto& line : text::split(blueprint.dockerfileText.value_or(""), '\n'))
        if (const auto words = text::trim(line); !words.empty() && !words.starts_with('#'))
            say(" has in its Dockerfile " + inQuotes(words) + ".");
    if (!blueprint.installAgent.empty())
        say(" installs the agent " + inQuotes(blueprint.installAgent) + " from its package registry.");
    for (const auto& step : blueprint.setup)
        say(" runs " + inQuotes(step) + " in a sandbox, as set-up.");
    for (const auto& [url, commit, target] : blueprint.repositories)
        say(fmt::format(" shows commit {} of {} at {}, fetched with your credentials.", commit, inQuotes(url),
                        inQuotes(target)));
    for (const auto& name : blueprint.without)
        say(" does without what other settings grant under " + inQuotes(name) + ".",
            Permission::Effect::Narrows);
    for (const Entry& entry : blueprint.overrides)
        say(": " + entry.meaning.grant.sentence, entry.meaning.grant.effect);
    if (blueprint.setupNetwork)
        say(" has other network rules during its set-up.");
    for (const Entry& entry : blueprint.setupNetwork.value_or(std::vector<Entry>()))
        say(", during its set-up: " + entry.meaning.grant.sentence, entry.meaning.grant.effect);
    return all;
}

} // namespace paddock::policy
