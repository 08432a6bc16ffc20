#include "core/network/presets/presets.h"

#include "core/base/resources/resources.h"
#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "core/network/presets/tool_settings.h"
#include "core/policy/model/input.h"
#include "core/policy/model/keys.h"

#include <algorithm>

namespace paddock::presets {
namespace {

std::vector<std::string> textsOf(const policy::Input* list)
{
    std::vector<std::string> texts;
    if (list)
        for (const auto& element : list->children)
            texts.push_back(element.text);
    return texts;
}

bool isLoopback(const policy::HostRule& rule)
{
    return std::ranges::any_of(std::array{"localhost", "127.0.0.1", "::1"}, [&](const char* name) {
        return rule.matchesHost(*policy::Host::parse(name));
    });
}

/// Follows one file of resources/presets/, whose keys are:
///
///     hosts                        always part of the preset
///     variables, files, keys       settings that replace the tool's usual source
///     extra_variables, extra_keys  settings that add to it
///     usual, commands              its usual source: these hosts, and those that the first command prints
class PresetReader {
public:
    PresetReader(const std::string& name, ToolSettings tools)
        : m_data(policy::readToml(resources::get("presets/" + name + ".toml"), {}).value()),
          m_tools(std::move(tools)), m_preset{name, m_data.child("summary")->text}
    {
        for (const auto& pattern : list("files"))
            std::ranges::copy(m_tools.files(pattern), std::back_inserter(m_files));
    }

    Preset read()
    {
        addOwn("hosts");
        const auto chosen = addSettings("variables", "keys");
        const auto usual = list("usual");
        if (chosen.empty() || std::ranges::find_first_of(chosen, usual) != chosen.end()) {
            addOwn("usual");
            addFromCommands();
        }
        addSettings("extra_variables", "extra_keys");
        if (m_preset.hosts.empty() && m_preset.notices.empty())
            m_preset.notices.push_back("The preset " + m_preset.name +
                                       " has no hosts, because its tool and settings were not found.");
        return std::move(m_preset);
    }

private:
    std::vector<std::string> list(std::string_view key) const { return textsOf(m_data.child(key)); }

    void addOwn(std::string_view key)
    {
        for (const auto& host : list(key))
            add(host, "");
    }

    /// Returns the hosts that the settings name.
    std::vector<std::string> addSettings(std::string_view variables, std::string_view keys)
    {
        std::vector<std::string> named;
        const auto take = [&](std::string_view text, const std::string& from) {
            for (auto& host : hostsOfUrls(text)) {
                add(host, std::ranges::count(list("usual"), host) > 0 ? "" : from);
                named.push_back(std::move(host));
            }
        };
        for (const auto& pattern : list(variables))
            for (const auto& [name, value] : m_tools.variables(pattern))
                take(value, "$" + name);
        for (const auto& path : m_files)
            take(linesWithKeys(sys::readFile(path, 1 << 20).value_or(""), list(keys)), path);
        return named;
    }

    void addFromCommands()
    {
        const auto* commands = m_data.child("commands");
        if (!commands)
            return;
        for (const auto& command : commands->children)
            if (const auto output = m_tools.outputOf(textsOf(&command), m_files)) {
                for (const auto& host : hostsOfUrls(*output))
                    add(host, text::join(textsOf(&command), " "));
                return;
            }
    }

    void add(const std::string& host, const std::string& from)
    {
        const auto rule = policy::parseHostRule(host, "preset " + m_preset.name);
        // Maven's own settings block plain HTTP with a mirror at 0.0.0.0.
        if (host.contains('*') || host == "0.0.0.0" ||
            (rule && std::ranges::count(m_preset.hosts, *rule, &PresetHost::rule) > 0))
            return;
        if (host.starts_with("localhost:") || (rule && isLoopback(*rule)))
            m_preset.notices.push_back("The preset " + m_preset.name + " leaves out a server on this " +
                                       "computer's localhost; add its port to network.host_ports.");
        else if (rule)
            m_preset.hosts.push_back({*rule, from});
    }

    policy::Input m_data;
    ToolSettings m_tools;
    Preset m_preset;
    std::vector<std::string> m_files;
};

} // namespace

std::vector<std::string> presetNames()
{
    const auto& names = std::ranges::find(policy::keys(), "network.presets", &policy::Key::name)->choices;
    return {names.begin(), names.end()};
}

Preset resolvePreset(const std::string& name, const sys::Caller& caller, const std::string& project)
{
    return PresetReader(name, ToolSettings(caller, project)).read();
}

} // namespace paddock::presets
