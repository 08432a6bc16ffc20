#include "core/policy/model/keys.h"

#include "core/base/text/words.h"
#include "core/policy/model/command_rules.h"
#include "core/policy/model/devices.h"
#include "core/policy/model/key_readers.h"

#include <algorithm>
#include <numeric>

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

} // namespace

std::span<const Key> keys()
{
    using enum Key::Shape;
    using Type = Input::Type;
    static const std::vector<Key> all{
        {"agent", One, Type::String, readAgent},
        {"files.workspace", One, Type::String, readWorkspace, "copy", {"copy", "read-only", "empty"}},
        {"files.hide", List, Type::String, readHide},
        {"files.reveal", List, Type::String, readReveal},
        {"files.read_only", List, Type::String, readReadOnly},
        {"files.mounts", List, Type::Table, readMount},
        {"files.volumes", List, Type::Table, readVolume},
        {"files.devices", List, Type::String, readDevice, "", deviceNames()},
        {"network.default", One, Type::String, readNetworkDefault, "ask", {"ask", "deny", "log"}},
        {"network.allow", List, Type::String, readAllow},
        {"network.allow_private", List, Type::String, readAllowPrivate},
        {"network.deny", List, Type::String, readDeny},
        {"network.deny_quietly", List, Type::String, readDenyQuietly},
        {"network.presets", List, Type::String, readPreset, "", presetChoices()},
        {"network.host_ports", List, Type::Integer, readHostPort},
        {"network.ca_file", One, Type::String, readCaFile},
        {"network.proxy", One, Type::String, readProxy},
        {"network.no_proxy", List, Type::String, readNoProxy},
        {"network.http", List, Type::Table, readHttpRule},
        {"env.pass", List, Type::String, readPass},
        {"env.set", Map, Type::String, readSet},
        {"env.from_file", MapOfLists, Type::String, readFromFile},
        {"secrets", List, Type::Table, readSecret},
        {"commands.default", One, Type::String, readCommandsDefault, "allow", {"allow", "ask", "deny"}},
        {"commands.allow", List, Type::String, readAllowedCommand},
        {"commands.ask", List, Type::String, readAskedCommand},
        {"commands.deny", List, Type::String, readDeniedCommand},
        {"limits.memory", One, Type::String, readMemory},
        {"limits.cpus", One, Type::Number, readCpus},
        {"limits.processes", One, Type::Integer, readProcesses},
        {"limits.disk", One, Type::String, readDisk},
        {"limits.time", One, Type::String, readTime},
        {"system.nested_namespaces", One, Type::Boolean, readNestedNamespaces, "false"},
        {"system.rename_fix", One, Type::Boolean, readRenameFix, "true"},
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

} // namespace paddock::policy
