#pragma once

#include "core/policy/model/http_rule.h"
#include "core/policy/model/network_rules.h"
#include "core/policy/model/origin.h"
#include "core/policy/model/secret.h"
#include "core/policy/model/volume.h"

#include <chrono>

namespace paddock::policy {

/// A value, and who set it.
template <typename T>
struct Setting {
    T value{};
    Origin origin;
};
template <typename T>
using SettingList = std::vector<Setting<T>>;

template <typename T>
std::vector<T> valuesOf(const SettingList<T>& list)
{
    std::vector<T> values;
    values.reserve(list.size());
    for (const auto& setting : list)
        values.push_back(setting.value);
    return values;
}

enum class WorkspaceMode { Copy, ReadOnly, Empty };
enum class MountMode { ReadOnly, Copy };

/// A host folder to show inside. Only the paths' form is checked; pass them through expandPath().
struct Mount {
    std::string source; ///< Starts with "/" or "~", or is relative to the project.
    std::string target; ///< Starts with "/" or "~", or equals `source`.
    MountMode mode = MountMode::ReadOnly;
};

struct Variable {
    std::string name;
    std::string value;
};

struct VariableFromFile {
    std::string file; ///< Relative to the project, and within it.
    std::string name;
};

/// What a sandbox starts with: all layers of settings, merged. See settings.h.
struct Policy {
    struct Files {
        Setting<WorkspaceMode> workspace;
        SettingList<std::string> hide; ///< Patterns as in .gitignore, like the next two.
        SettingList<std::string> reveal;
        SettingList<std::string> readOnly;
        SettingList<Mount> mounts;
        SettingList<Volume> volumes;
        SettingList<std::string> devices; ///< Names that findDevice() knows.
    };
    struct Network {
        Setting<NetworkDefault> byDefault;
        SettingList<HostRule> allow;
        SettingList<HostRule> allowPrivate;
        SettingList<HostRule> deny;
        SettingList<HostRule> denyQuietly;
        SettingList<std::string> presets; ///< presets::resolveOutside() gives their hosts.
        SettingList<std::uint16_t> hostPorts;
        std::optional<Setting<std::string>> caFile; ///< Pass it through expandPath().
        std::optional<Setting<std::string>> proxy;  ///< "none", or for Proxy::parse(). May hold a password.
        SettingList<std::string> noProxy;
        SettingList<HttpRule> http; ///< In the order in which they are tried.

        /// For the gate, with each rule's origin as its source.
        NetworkRules rules() const;
    };
    /// See variablesFor().
    struct Env {
        SettingList<std::string> pass; ///< Names, which may hold * and ?.
        SettingList<Variable> set;
        SettingList<VariableFromFile> fromFile;
    };
    /// An empty one is left to whatever fits the machine.
    struct Limits {
        std::optional<Setting<std::uint64_t>> memory; ///< Bytes, like `disk`.
        std::optional<Setting<double>> cpus;
        std::optional<Setting<std::uint64_t>> processes;
        std::optional<Setting<std::uint64_t>> disk;
        std::optional<Setting<std::chrono::milliseconds>> time;
        std::optional<Setting<std::uint64_t>> tokens;
    };
    /// Each rule is words with single spaces between them. See decideCommand().
    struct Commands {
        Setting<Verdict> byDefault{Verdict::Allow};
        SettingList<std::string> allow;
        SettingList<std::string> ask;
        SettingList<std::string> deny;
    };
    struct System {
        Setting<bool> nestedNamespaces{false};
        Setting<bool> containers{false};
        Setting<bool> renameFix{true};
    };

    std::optional<Setting<std::string>> agent;
    Files files;
    Network network;
    Env env;
    SettingList<Secret> secrets; ///< No two have the same `env`.
    Commands commands;
    Limits limits;
    System system;
};

} // namespace paddock::policy
