#include "core/policy/model/keys.h"

#include "core/base/text/words.h"
#include "core/policy/model/command_rules.h"
#include "core/policy/model/devices.h"
#include "core/policy/model/key_readers.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace paddock::policy {
namespace {

std::vector<std::string_view> deviceNames()
{
    std::vector<std::string_view> names;
    for (const auto& device : devices())
        names.push_back(device.name);
    return names;
}

std::size_t editDistance(std::string_view from, std::string_view to)
{
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t i = 1; i < row.size(); ++i)
            diagonal = std::exchange(
                row[i], std::min({row[i] + 1, row[i - 1] + 1, diagonal + (letter != to[i - 1])}));
    }
    return row.back();
}

std::string_view lastPart(std::string_view name)
{
    return name.substr(name.rfind('.') + 1);
}

/// `choices` are for a key whose description cannot list them.
Key keyOf(std::string_view name, Result<Meaning> (*read)(const Input&),
          std::vector<std::string_view> choices = {})
{
    for (const auto& section : api::policySections())
        for (const auto& about : section.keys)
            if (about.name == name)
                return {name,  shapeOf(about), typeOfValues(about),
                        read,  about.fallback, choices.empty() ? choicesOf(about) : std::move(choices),
                        &about};
    throw std::logic_error(std::string(name) + " has no description");
}

} // namespace

Key::Shape shapeOf(const api::PolicyKey& key)
{
    switch (key.kind) {
        using enum api::PolicyKey::Kind;
    case Ticks:
    case Lines:
    case Words:
    case Numbers:
    case Records:
        return Key::Shape::List;
    case Pairs:
        return shapeOf(partsOf(key)[1]) == Key::Shape::List ? Key::Shape::MapOfLists : Key::Shape::Map;
    default:
        return Key::Shape::One;
    }
}

Input::Type typeOfValues(const api::PolicyKey& key)
{
    switch (key.kind) {
        using enum api::PolicyKey::Kind;
    case Integer:
    case Numbers:
        return Input::Type::Integer;
    case Number:
        return Input::Type::Number;
    case Switch:
    case Tick:
        return Input::Type::Boolean;
    case Records:
        return Input::Type::Table;
    default:
        return Input::Type::String;
    }
}

std::vector<std::string_view> choicesOf(const api::PolicyKey& key)
{
    std::vector<std::string_view> values;
    for (const auto& choice : key.choices)
        values.emplace_back(choice.value);
    return values;
}

std::span<const Key> keys()
{
    static const std::vector<Key> all{
        keyOf("agent", readAgent),
        keyOf("files.workspace", readWorkspace),
        keyOf("files.hide", readHide),
        keyOf("files.reveal", readReveal),
        keyOf("files.read_only", readReadOnly),
        keyOf("files.mounts", readMount),
        keyOf("files.volumes", readVolume),
        keyOf("files.devices", readDevice, deviceNames()),
        keyOf("network.default", readNetworkDefault),
        keyOf("network.allow", readAllow),
        keyOf("network.allow_private", readAllowPrivate),
        keyOf("network.deny", readDeny),
        keyOf("network.deny_quietly", readDenyQuietly),
        keyOf("network.presets", readPreset, presetChoices()),
        keyOf("network.host_ports", readHostPort),
        keyOf("network.ca_file", readCaFile),
        keyOf("network.proxy", readProxy),
        keyOf("network.no_proxy", readNoProxy),
        keyOf("network.http", readHttpRule),
        keyOf("env.pass", readPass),
        keyOf("env.set", readSet),
        keyOf("env.from_file", readFromFile),
        keyOf("secrets", readSecret),
        keyOf("commands.default", readCommandsDefault),
        keyOf("commands.allow", readAllowedCommand),
        keyOf("commands.ask", readAskedCommand),
        keyOf("commands.deny", readDeniedCommand),
        keyOf("limits.memory", readMemory),
        keyOf("limits.cpus", readCpus),
        keyOf("limits.processes", readProcesses),
        keyOf("limits.disk", readDisk),
        keyOf("limits.time", readTime),
        keyOf("limits.tokens", readTokens),
        keyOf("system.nested_namespaces", readNestedNamespaces),
        keyOf("system.containers", readContainers),
        keyOf("system.rename_fix", readRenameFix),
    };
    return all;
}

std::string_view nearestKey(std::string_view name, std::span<const std::string_view> candidates)
{
    const std::string written = text::lowerAscii(name.substr(0, 100));
    return *std::ranges::min_element(candidates, {}, [&](std::string_view candidate) {
        // A right key in the wrong table counts as one slip.
        return std::min(editDistance(written, candidate),
                        2 * editDistance(lastPart(written), lastPart(candidate)) + 1);
    });
}

Result<> checkPartName(std::string_view key, const Input& field)
{
    std::vector<std::string_view> names;
    for (const auto& part : partsOf(*std::ranges::find(keys(), key, &Key::name)->about))
        names.emplace_back(part.name);
    if (std::ranges::count(names, field.name) > 0)
        return {};
    return refuse("unknown key " + inQuotes(field.name.substr(0, 100)) + "; the nearest known one is \"" +
                  std::string(nearestKey(field.name, names)) + '"');
}

} // namespace paddock::policy
